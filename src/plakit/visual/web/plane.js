// Points, regions and lines between two axes.
//
// A point is { at, look, isWrong, title }. `at` is its share of the way along each axis, and `look`
// is the { shape, colour } of its class. Paths run from 0 to SIDE, upwards and rightwards.

const SIDE = 4000; // as in report/payload.py
const CROWD = 80; // with more rings than this, they are drawn faintly so as not to hide the points

// The marks that a legend explains.
const MARKS = {
  boundary: () => lineMark("boundary"),
  before: () => lineMark("before"),
  pocket: () => lineMark("pocket"),
  corrected: () => svg("circle", { r: 9, class: "halo" }),
  wrong: () => svg("circle", { r: 7, class: "ring" }),
  witness: () => svg("path", { d: "M-8-8h16v16h-16z", class: "witness" }),
};

function classMark({ shape, colour }, radius = 6) {
  const d = `M${shape.map(([x, y]) => `${x * radius} ${-y * radius}`).join(" ")}Z`;
  return svg("path", { d, class: `point ${colourClass(colour)}` });
}

// The two half-planes of c + a*x + b*y, for x and y from 0 to 1, and the line between them.
function halfPlanes([c, a, b]) {
  const length = Math.hypot(a, b);
  if (!length) return { regions: c ? { [Number(c > 0)]: `M0 0H${SIDE}V${SIDE}H0` } : {}, borders: "" };
  const [nx, ny] = [a / length, b / length];
  const offset = Math.max(-2, Math.min(2, (c + a / 2 + b / 2) / length));
  const corner = (along, out) =>
    [0.5 + nx * (out - offset) - ny * along, 0.5 + ny * (out - offset) + nx * along]
      .map((share) => share * SIDE).join(" ");
  const borders = `M${corner(-2, 0)} ${corner(2, 0)}`;
  const half = (out) => `${borders} ${corner(2, out)} ${corner(-2, out)}`;
  return { regions: { 0: half(-5), 1: half(5) }, borders };
}

class Plane {
  // `radius` is that of a point in a box of middling size.
  constructor(canvas, box, radius) {
    const { left, top, width, height } = box;
    this.box = box;
    this.radius = radius * Math.max(0.75, Math.min(1.4, Math.min(width, height) / 420));
    const transform = `translate(0 ${height}) scale(${width / SIDE} ${-height / SIDE})`;
    const clipped = (group) => svg("svg", { x: left, y: top, width, height }, group);
    this.axes = svg("g");
    this.shading = svg("g", { transform });
    this.points = svg("g", { class: "rows" });
    this.lines = svg("g", { transform });
    this.marks = svg("g", { class: "marks" });
    this.drawn = []; // for each point, its element and what that now shows
    canvas.replaceChildren(this.axes, clipped(this.shading), this.points, clipped(this.lines), this.marks);
  }

  pixels([across, up]) {
    const { left, top, width, height } = this.box;
    return [left + across * width, top + (1 - up) * height];
  }

  showAxes(x, y) {
    const key = JSON.stringify([x, y]);
    if (key !== this.axesKey) this.axes.replaceChildren(drawAxes(this.box, x, y));
    this.axesKey = key;
  }

  // `regions` has a path and `shades` a colour for each class. `lines` has a path for each style.
  showRegions(regions, shades, lines) {
    this.shading.replaceChildren(...Object.entries(regions)
      .map(([code, d]) => svg("path", { d, class: `region ${colourClass(shades[code])}` })));
    this.lines.replaceChildren(...Object.entries(lines).map(([name, d]) => svg("path", { d, class: name })));
  }

  // Only what has changed is touched, which keeps a crowd of points smooth.
  showPoints(points) {
    this.drawn.splice(points.length).forEach(({ element }) => element.remove());
    points.forEach((point, k) => {
      const drawn = this.drawn[k] ??= { element: this.points.appendChild(svg("g")) };
      const { element } = drawn;
      const transform = `translate(${this.pixels(point.at)})`;
      if (drawn.look !== point.look) element.replaceChildren(...this.pointParts(point, this.radius));
      if (drawn.transform !== transform) element.setAttribute("transform", transform);
      element.classList.toggle("wrong", point.isWrong);
      Object.assign(drawn, { look: point.look, transform });
    });
    this.points.classList.toggle("crowd", points.filter((point) => point.isWrong).length > CROWD);
  }

  pointParts({ look, title }, radius) {
    const ring = svg("circle", { r: Math.max(radius, 3) * 1.7, class: "ring" });
    return [...(title ? [svg("title", {}, title)] : []), ring, classMark(look, radius)];
  }

  showMarks(...marks) {
    this.marks.replaceChildren(...marks);
  }

  // The point is drawn again on a disc, with its ring if it is still wrong.
  correctedMark(point) {
    const radius = Math.max(this.radius, 5);
    return svg(
      "g",
      { transform: `translate(${this.pixels(point.at)})`, class: point.isWrong ? "wrong" : "" },
      svg("circle", { r: radius * 1.7 + 7, class: "halo" }),
      ...this.pointParts(point, radius),
    );
  }

  witnessMarks(points) {
    const reach = this.radius * 1.5 + 4;
    return points.map(({ at }) => this.pixels(at)).map(([x, y]) =>
      svg("rect", { x: x - reach, y: y - reach, width: 2 * reach, height: 2 * reach, class: "witness" }));
  }

  // One class's share of a witness, joined up. It meets the other class's share.
  hullMark(points, colour) {
    const d = `M${points.map(({ at }) => this.pixels(at)).join(" ")}Z`;
    return svg("path", { d, class: `curve ${colourClass(colour)}` });
  }
}
