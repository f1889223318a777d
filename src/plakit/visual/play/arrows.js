// The arrows of an update: the old w, the move y·x from its tip, and the new w.

const HEAD = 11; // pixels

function arrow([x1, y1], [x2, y2], className, label = "", side = 1) {
  const length = Math.hypot(x2 - x1, y2 - y1);
  if (length < 2) return "";
  const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length];
  const at = (along, across) => [x1 + dx * along - dy * across, y1 + dy * along + dx * across];
  const neck = length - Math.min(HEAD, 0.6 * length);
  const [x, y] = at(0.55 * length, 11 * side);
  const anchor = Math.abs(dy) < 0.4 ? "middle" : dy * side > 0 ? "end" : "start";
  return svg(
    "g",
    { class: `arrow ${className}` },
    svg("path", { class: "shaft", d: `M${x1} ${y1}L${at(neck, 0)}` }),
    svg("path", { d: `M${at(length - 2, 0)} ${at(neck, 3.5)} ${at(neck, -3.5)}Z` }),
    svg("text", { class: "label", x, y, dy: "0.35em", "text-anchor": anchor }, label),
  );
}

// The factor by which some vectors are drawn: 1 if that shows them well, and else a round number.
function arrowScale(view, foot, vectors) {
  const room = Math.min(...vectors.flatMap((vector) => view.axes.map(({ low, high }, j) =>
    (vector[j] ? ((vector[j] > 0 ? high : low) - foot[j]) / vector[j] : Infinity))));
  if (room === Infinity || (room >= 1 && room < 8)) return 1;
  const power = 10 ** Math.floor(Math.log10(room));
  return toDigits(power * [5, 2, 1, 0.5].find((k) => k * power <= room), 1);
}

// Arrows start at the origin, unless it leaves them no room. `update` is null if only w is drawn.
function weightArrows(plane, view, w, update) {
  const hasRoom = view.shares([0, 0]).every((share) => share > 0.1 && share < 0.9);
  const foot = hasRoom ? [0, 0] : view.centre;
  const [now, old, next] = [w, update?.old ?? w, update?.next ?? w].map((weights) => weights.slice(1));
  const scale = arrowScale(view, foot, [old, next]);
  const tip = (vector) => plane.pixels(view.shares(foot.map((value, j) => value + scale * vector[j])));
  const start = tip([0, 0]);
  if (!update) return { scale, marks: [arrow(start, tip(now), "", "w")] };

  const outside = old[0] * next[1] > old[1] * next[0] ? 1 : -1; // labels go outside the triangle
  const colour = colourClass(update.look.colour);
  const toPoint = `M${start} ${plane.pixels(view.shares(update.point))}`; // the move is parallel to it
  const marks = [
    hasRoom && view.shows(update.point) ? svg("path", { d: toPoint, class: `to-point ${colour}` }) : "",
    arrow(start, tip(old), "old", words.oldW, outside),
    arrow(tip(old), tip(next), colour, update.move, outside),
    arrow(start, tip(now), "", "w", -outside),
  ];
  return { scale, marks };
}
