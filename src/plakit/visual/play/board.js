// Draws the points, the lines and the marks. It changes nothing.

const MOST_NUMBERED = 25; // with more points, only those that the text names show their numbers

const LOOKS = data.shapes.map((shape, colour) => ({ shape, colour }));
const lookOf = (y) => LOOKS[Number(y > 0)];

class Board {
  constructor(holder) {
    this.picture = new Picture("", (size) => {
      this.size = size;
      this.plane = null;
      if (this.scene) this.show(this.scene);
    });
    this.picture.canvas.ariaHidden = "true"; // the holder has the label
    holder.append(this.picture.area);
  }

  // A scene is { view, points, columns, verdict, frame, chosen, cursor, options }.
  show(scene) {
    this.scene = scene;
    if (!this.size) return;
    const { view, points, frame, options, verdict } = scene;
    const plane = this.planeFor(scene);
    const marks = points.map(([x1, x2, y], k) =>
      ({ at: view.shares([x1, x2]), look: lookOf(y), isWrong: frame?.isWrong(k) ?? false }));
    plane.showPoints(marks.filter((_, k) => view.shows(points[k])));

    const lineOf = (w) => (w ? halfPlanes(view.line(w)).borders : "");
    plane.showRegions(frame ? halfPlanes(view.line(frame.w)).regions : {}, [0, 1], {
      origin: lineOf([0, 1, 0]) + lineOf([0, 0, 1]),
      widest: lineOf(options.widest && verdict?.widest),
      pocket: lineOf(frame?.pocket),
      before: lineOf(frame?.update?.old),
      boundary: lineOf(frame?.w),
    });
    const arrows = frame && options.arrows ? weightArrows(plane, view, frame.w, frame.update) : { scale: 1, marks: [] };
    plane.showMarks(
      ...this.witnessMarks(marks),
      ...this.inView([frame?.corrected]).map((k) => plane.correctedMark(marks[k])),
      ...this.numbers(marks),
      ...arrows.marks,
      ...this.remarks(arrows.scale),
      this.pointerMark(marks),
    );
  }

  // The same plane for as long as the axes and the size of the points stay as they are.
  planeFor({ view, points, columns }) {
    const { width, height } = this.size;
    const axes = () => view.axes.map((axis, j) =>
      ({ title: columns[j], ticks: evenTicks(axis, (j ? height : width) / 55) }));
    const radius = points.length > 200 ? 3.5 : points.length > 60 ? 5 : 7;
    const key = JSON.stringify([view.centre, view.halves, columns, radius]);
    if (!this.plane || key !== this.key || view !== this.view) {
      view.setShape(width / height);
      const box = plotBox(this.size, ...axes());
      view.setShape(box.width / box.height);
      Object.assign(this, { key, view, plane: new Plane(this.picture.canvas, box, radius) });
      this.plane.showAxes(...axes());
    }
    return this.plane;
  }

  inView(numbers) {
    const { view, points } = this.scene;
    return numbers.filter((k) => points[k] && view.shows(points[k]));
  }

  witnessMarks(marks) {
    const { verdict, frame } = this.scene;
    if (!verdict || verdict.isSeparable) return [];
    const seen = this.inView(verdict.corners).map((k) => marks[k]);
    // During an update the hulls would be taken for its arrows.
    const hulls = frame.update || seen.length < verdict.corners.length ? [] : LOOKS
      .map((look) => this.plane.hullMark(seen.filter((mark) => mark.look === look), look.colour));
    return [...hulls, ...this.plane.witnessMarks(seen)];
  }

  numbers(marks) {
    const { verdict, frame, chosen } = this.scene;
    const named = new Set([...verdict?.corners ?? [], frame?.corrected, chosen]);
    return this.inView([...(marks.length <= MOST_NUMBERED ? marks.keys() : named)]).map((k) => {
      const [x, y] = this.plane.pixels(marks[k].at);
      const reach = this.plane.radius * 1.3 + (named.has(k) ? 6 : marks[k].isWrong ? 3 : 0); // clear of any mark around it
      return svg("text", { class: named.has(k) ? "label named" : "small-label", x: x + reach, y: y - 0.7 * reach }, k + 1);
    });
  }

  // What the picture would otherwise get wrong, in its corner.
  remarks(arrowScale) {
    const { view, frame } = this.scene;
    const { left, top, em } = this.plane.box;
    return [
      !view.isEqual && words.unequalAxes,
      arrowScale !== 1 && words.arrowScale(written(arrowScale)),
      frame && view.misses(frame.w) && words.lineOutside,
    ].filter(Boolean).map((text, k) => svg("text", { class: "small-label", x: left + em / 2, y: top + (k + 1) * 1.1 * em }, text));
  }

  // A frame around the chosen point, or else the keyboard's cursor.
  pointerMark(marks) {
    const { view, chosen, cursor } = this.scene;
    if (this.inView([chosen]).length) {
      const [cx, cy] = this.plane.pixels(marks[chosen].at);
      return svg("circle", { cx, cy, r: this.plane.radius * 1.7 + 5, class: "chosen" });
    }
    const at = this.plane.pixels(view.shares(cursor));
    return svg("path", { d: `M${at}m-14 0h9m10 0h9m-14-14v9m0 10v9`, class: "crosshair" });
  }

  // Where a pointer is, in shares of the plane.
  sharesAt({ clientX, clientY }) {
    const { left, top } = this.picture.area.getBoundingClientRect();
    const { box } = this.plane;
    return [(clientX - left - box.left) / box.width, 1 - (clientY - top - box.top) / box.height];
  }

  // The nearest point within `reach` pixels of a pointer, or null.
  pointNear(pointer, reach) {
    const { view, points } = this.scene;
    const [x, y] = this.plane.pixels(this.sharesAt(pointer));
    let nearest = null;
    for (const k of this.inView([...points.keys()])) {
      const [px, py] = this.plane.pixels(view.shares(points[k]));
      const distance = Math.hypot(px - x, py - y);
      if (distance <= reach) [nearest, reach] = [k, distance];
    }
    return nearest;
  }
}

function showLegend({ algorithm }, verdict, options) {
  const marks = { ...MARKS, widest: () => lineMark("widest") };
  const unused = { pocket: algorithm !== "pocket", widest: !options.widest, witness: verdict?.isSeparable !== false };
  find("#legend").replaceChildren(...Object.entries(words.legend)
    .filter(([kind]) => !unused[kind]).map(([kind, name]) => legendEntry(name, marks[kind]())));
}
