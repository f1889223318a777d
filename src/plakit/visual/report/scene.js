// Rows, regions and the boundary. Positions run from 0 to `picture.side`, upwards and rightwards.

const MOST_CLASSES_IN_LEGEND = 16;

function shapePath(shape, radius) {
  return `M${shape.map(([x, y]) => `${x * radius} ${-y * radius}`).join(" ")}Z`;
}

function isWrong(frame, row) {
  return (parseInt(frame.wrong[row >> 2], 16) >> (3 - (row & 3))) & 1;
}

function axisTicks(axis, most) {
  let ticks = axis.has_scale ? evenTicks(axis.low, axis.high, most) : [];
  if (axis.lanes.length && axis.lanes.length <= 20) {
    ticks = axis.lanes.map((name, place) => [place, shortened(name, 12)]);
  }
  return ticks.map(([value, label]) => [(value - axis.low) / (axis.high - axis.low), label]);
}

// The two half-planes of c + a*x + b*y, in shares of the picture, and the line between them.
function halfPlanes([c, a, b], side) {
  const length = Math.hypot(a, b) || 1;
  const [nx, ny] = [a / length, b / length];
  const offset = Math.max(-2, Math.min(2, (c + a / 2 + b / 2) / length));
  const corner = (along, out) =>
    [0.5 + nx * (out - offset) - ny * along, 0.5 + ny * (out - offset) + nx * along]
      .map((share) => share * side).join(" ");
  const borders = `M${corner(-2, 0)} ${corner(2, 0)}`;
  const half = (out) => `${borders} ${corner(2, out)} ${corner(-2, out)}`;
  return { regions: { 0: half(-5), 1: half(5) }, borders };
}

class SceneView {
  constructor(holder, picture) {
    this.picture = picture;
    this.frame = picture.frames.at(-1);
    this.canvas = svg("svg", { role: "img", "aria-label": "The rows and the boundary" });
    const area = html("div", "area", this.canvas);
    holder.append(area, this.legend());
    whenResized(area, (width, height) => {
      this.build(width, height);
      this.show(this.frame);
    });
  }

  legend() {
    const { classes, frames, witness } = this.picture;
    const entries = Object.entries(classes).slice(0, MOST_CLASSES_IN_LEGEND).map(([code, { name, shape }]) =>
      legendEntry(name, svg("path", { d: shapePath(shape, 6), class: `point ${colourClass(code)}` })));
    const hidden = Object.keys(classes).length - entries.length;
    if (hidden) entries.push(html("li", "", `and ${hidden} more classes`));
    const add = (wanted, name, shape, attributes) =>
      wanted && entries.push(legendEntry(name, svg(shape, attributes)));
    const some = (test) => frames.some(test);
    add(some((f) => f.borders), "boundary", "path", { d: "M-13 0h26", class: "boundary" });
    add(some((f) => f.before), "before the update", "path", { d: "M-13 0h26", class: "before" });
    add(some((f) => Number.isInteger(f.corrected)), "just corrected", "circle", { r: 8, class: "halo" });
    add(some((f) => /[^0]/.test(f.wrong)), "wrong", "circle", { r: 7, class: "ring" });
    add(witness?.length, "witness", "path", { d: "M-8-8h16v16h-16z", class: "witness" });
    return html("ul", "legend", ...entries);
  }

  build(width, height) {
    const { picture } = this;
    this.box = plotBox(width, height, axisTicks(this.frame.y, height / 60));
    const { left, top, width: across, height: up } = this.box;
    this.radius = picture.radius * Math.max(0.7, Math.min(1.4, Math.min(across, up) / 380));
    const shapes = Object.fromEntries(Object.entries(picture.classes)
      .map(([code, { shape }]) => [code, shapePath(shape, this.radius)]));
    this.rows = picture.codes.map((code, row) => svg(
      "g",
      {},
      svg("title", {}, `${picture.where[row]}: ${picture.classes[code].name}`),
      svg("circle", { r: Math.max(this.radius, 3) * 1.7, class: "ring" }),
      svg("path", { d: shapes[code], class: `point ${colourClass(code)}` }),
    ));
    // An inner svg clips what runs past the axes.
    const layer = (group) => svg("svg", { x: left, y: top, width: across, height: up }, group);
    const transform = `translate(0 ${up}) scale(${across / picture.side} ${-up / picture.side})`;
    this.shading = svg("g", { transform });
    this.lines = svg("g", { transform });
    this.marks = svg("g", { class: "marks" });
    this.axes = svg("g");
    this.points = svg("g", { class: "rows" }, ...this.rows);
    this.canvas.replaceChildren(this.axes, layer(this.shading), this.points, layer(this.lines), this.marks);
    this.placed = null;
  }

  // With `from`, the picture is `share` of the way from that frame to this one.
  show(frame, from = frame, share = 1) {
    this.frame = frame;
    if (!this.box) return;
    const { picture, box } = this;
    const interpolate = (a, b) => (a === b || share === 1 ? b : b.map((v, k) => a[k] + (v - a[k]) * share));
    const pointsOf = (each) => each.points ?? picture.frames[0].points;
    const points = interpolate(pointsOf(from), pointsOf(frame));
    const at = (row) => [
      box.left + (points[2 * row] / picture.side) * box.width,
      box.top + (1 - points[2 * row + 1] / picture.side) * box.height,
    ];
    const settled = share > 0.6 ? frame : from;
    this.rows.forEach((element, row) => {
      if (points !== this.placed) element.setAttribute("transform", `translate(${at(row)})`);
      element.classList.toggle("wrong", Boolean(isWrong(settled, row)));
    });
    this.placed = points;
    // A few rings must stand out in a crowd, and many must not hide it.
    this.points.classList.toggle("crowd", this.points.querySelectorAll(".wrong").length > 80);

    const turning = share < 1 && from.line && frame.line;
    const { regions, borders } = turning ? halfPlanes(this.lineBetween(from, frame, share), picture.side) : frame;
    this.shading.replaceChildren(...Object.entries(regions)
      .map(([code, d]) => svg("path", { d, class: `region ${colourClass(code)}` })));
    this.lines.replaceChildren(
      svg("path", { d: frame.before, class: "before" }),
      svg("path", { d: borders, class: "boundary" }),
    );
    this.axes.replaceChildren(drawAxes(
      box,
      { title: frame.x.title, ticks: axisTicks(frame.x, box.width / 85) },
      { title: frame.y.title, ticks: axisTicks(frame.y, box.height / 50) },
    ));
    this.marks.replaceChildren(...this.witnessMarks(at), ...this.correctedMark(frame.corrected, at));
  }

  // Between neighbouring updates this is w + share * y * x. Weights of unlike size are evened out.
  lineBetween(from, to, share) {
    const alike = to.update === from.update + 1 || from.update === to.update + 1;
    const [a, b] = [from, to].map(({ line }) =>
      line.map((value) => value / (alike ? 1 : Math.hypot(line[1], line[2]))));
    return a.map((value, k) => value + (b[k] - value) * share);
  }

  correctedMark(row, at) {
    if (!Number.isInteger(row)) return [];
    const code = this.picture.codes[row];
    const radius = Math.max(this.radius, 5);
    return [svg(
      "g",
      { transform: `translate(${at(row)})` },
      svg("circle", { r: radius * 1.4 + 7, class: "halo" }),
      svg("path", { d: shapePath(this.picture.classes[code].shape, radius), class: `point ${colourClass(code)}` }),
    )];
  }

  witnessMarks(at) {
    const { witness = [], codes, showsHulls } = this.picture;
    const reach = this.radius * 1.5 + 4;
    const squares = witness.map(at).map(([x, y]) =>
      svg("rect", { x: x - reach, y: y - reach, width: 2 * reach, height: 2 * reach, class: "witness" }));
    // Each class's share of a small witness, joined up: the two shapes meet.
    const sides = showsHulls && witness.length <= 4 ? [...new Set(witness.map((row) => codes[row]))] : [];
    const hulls = sides.map((code) => svg("path", {
      d: `M${witness.filter((row) => codes[row] === code).map(at).join(" ")}Z`,
      class: `curve ${colourClass(code)}`,
    }));
    return [...hulls, ...squares];
  }
}
