// The scenes of payload.py: rows, regions and the boundary.

const MOST_LANES = 20; // the names of more would overlap

function isWrong(frame, row) {
  return Boolean((parseInt(frame.wrong[row >> 2], 16) >> (3 - (row & 3))) & 1);
}

function sceneAxis(axis, most) {
  const { title, low, high, lanes } = axis;
  if (lanes.length && lanes.length <= MOST_LANES) {
    return { title, ticks: lanes.map((name, place) => [(place - low) / (high - low), name]) };
  }
  return { title, ticks: axis.has_scale ? evenTicks(axis, most) : [] };
}

class SceneView {
  constructor(holder, scenes) {
    this.scenes = scenes;
    this.frame = scenes.frames.at(-1);
    const picture = new Picture("The rows and the boundary", (size) => {
      this.size = size;
      this.plane = new Plane(picture.canvas, plotBox(size, ...this.axes(this.frame)), scenes.radius);
      this.show(this.frame);
    });
    holder.append(picture.area, this.legend());
  }

  axes({ x, y }) {
    return [sceneAxis(x, this.size.width / 90), sceneAxis(y, this.size.height / 60)];
  }

  legend() {
    const { looks, frames, witness } = this.scenes;
    const entries = Object.values(looks).map((look) => legendEntry(look.name, classMark(look)));
    const add = (name, mark, isUsed) => frames.some(isUsed) && entries.push(legendEntry(name, mark()));
    add("boundary", MARKS.boundary, (frame) => frame.borders);
    add("before the update", MARKS.before, (frame) => frame.before);
    add("in the pocket", MARKS.pocket, (frame) => frame.pocket);
    add("row of this update", MARKS.corrected, (frame) => Number.isInteger(frame.corrected));
    add("wrong", MARKS.wrong, (frame) => /[^0]/.test(frame.wrong));
    add("witness", MARKS.witness, () => witness?.length);
    return html("ul", "legend", ...entries);
  }

  // With `from`, the picture is `share` of the way from that frame to this one.
  show(frame, from = frame, share = 1) {
    this.frame = frame;
    const { plane, scenes } = this;
    if (!plane) return;
    const points = this.pointsBetween(from, frame, share);
    const turns = share < 1 && from.line && frame.line;
    const { regions, borders } = turns ? halfPlanes(lineBetween(from, frame, share)) : frame;
    plane.showAxes(...this.axes(frame));
    plane.showRegions(regions, scenes.shades, { pocket: frame.pocket, before: frame.before, boundary: borders });
    plane.showPoints(points);
    const corrected = Number.isInteger(frame.corrected) ? [plane.correctedMark(points[frame.corrected])] : [];
    plane.showMarks(...this.witnessMarks(points), ...corrected);
  }

  pointsBetween(from, to, share) {
    const { frames, marks, looks, where } = this.scenes;
    const [start, end] = [from, to].map((frame) => frame.points ?? frames[0].points);
    const position = (k) => (start[k] + (end[k] - start[k]) * share) / SIDE;
    return marks.map((mark, row) => ({
      at: [position(2 * row), position(2 * row + 1)],
      look: looks[mark],
      isWrong: isWrong(share > 0.6 ? to : from, row),
      title: `${where[row]}: ${looks[mark].name}`,
    }));
  }

  witnessMarks(points) {
    const { witness = [], codes, shades, showsHulls } = this.scenes;
    const sides = showsHulls && witness.length <= 4 ? [...new Set(witness.map((row) => codes[row]))] : [];
    const hulls = sides.map((code) =>
      this.plane.hullMark(witness.filter((row) => codes[row] === code).map((row) => points[row]), shades[code]));
    return [...hulls, ...this.plane.witnessMarks(witness.map((row) => points[row]))];
  }
}

// Between neighbouring updates this is w + share * y * x. Weights of unlike size are evened out.
function lineBetween(from, to, share) {
  const areAlike = to.update === from.update + 1 || from.update === to.update + 1;
  const [a, b] = [from, to].map(({ line }) =>
    line.map((value) => value / (areAlike ? 1 : Math.hypot(line[1], line[2]))));
  return a.map((value, k) => value + (b[k] - value) * share);
}
