// Ticks, titles, and the box inside them. An axis is { title, ticks }, and a tick is
// [its share of the way along the axis, its label]. `size` is { width, height, em }, in pixels.

const MOST_TITLE_LINES = 4;
const LINE_HEIGHT = 1.2; // em

// Round values from low to high.
function evenValues(low, high, most, leastStep = 0) {
  const rough = (high - low) / Math.max(most, 4);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(leastStep, power * [1, 2, 5, 10].find((k) => k * power >= rough));
  const first = Math.ceil(low / step);
  const count = Math.min(20, Math.floor(high / step) - first + 1);
  return Array.from({ length: count }, (_, k) => toDigits((first + k) * step, 15));
}

function evenTicks({ low, high }, most) {
  return evenValues(low, high, most).map((value) => [(value - low) / (high - low), written(value)]);
}

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, em) {
  ruler.font = `${em}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

// A line may break after a word, inside a very long word, or after any Chinese or Japanese letter.
const UNBROKEN = /[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,16}\s*|./gsu;

function wrapped(text, room, em) {
  const lines = [""];
  for (const piece of text.match(UNBROKEN) ?? []) {
    if (lines.at(-1) && textWidth(lines.at(-1) + piece.trimEnd(), em) > room) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  // Names that are alike tend to differ at their ends, so the middle is left out.
  if (lines.length > MOST_TITLE_LINES) lines.splice(2, lines.length - MOST_TITLE_LINES + 1, "…");
  return lines;
}

// The box that leaves room for the axes.
function plotBox({ width, height, em }, x, y) {
  const titleRoom = (title, room) => wrapped(title, room, em).length * LINE_HEIGHT * em;
  const labelRoom = Math.max(0, ...y.ticks.map(([, label]) => textWidth(label, em) + em / 2));
  const [top, right] = [0.6 * em, em];
  // Each title takes room from the other, so both are wrapped to a length that is surely free.
  const titleLengths = { x: 0.65 * width, y: 0.7 * height };
  const left = titleRoom(y.title, titleLengths.y) + labelRoom + 0.4 * em;
  const bottom = titleRoom(x.title, titleLengths.x) + 2 * em;
  return { left, top, width: width - left - right, height: height - top - bottom, em, titleLengths };
}

function drawAxes(box, x, y) {
  const { left, top, width, height, em, titleLengths } = box;
  const group = svg("g", { class: "axes" });
  let free = 0; // a label is left out if it would touch the one before it, or leave the picture
  for (const [share, label] of x.ticks) {
    const [at, half] = [left + share * width, textWidth(label, em) / 2];
    group.append(svg("path", { d: `M${at} ${top}v${height}` }));
    if (at - half < free || at + half > left + width + em) continue;
    group.append(svg("text", { x: at, y: top + height + em * 1.35, "text-anchor": "middle" }, label));
    free = at + half + em / 2;
  }
  for (const [share, label] of y.ticks) {
    const at = top + (1 - share) * height;
    group.append(
      svg("path", { d: `M${left} ${at}h${width}` }),
      svg("text", { x: left - em / 2, y: at + em * 0.35, "text-anchor": "end" }, label),
    );
  }
  const title = (text, length, transform) => svg(
    "text",
    { class: "title", "text-anchor": "middle", transform },
    ...wrapped(text, length, em).map((line, k) => svg("tspan", { x: 0, y: k * LINE_HEIGHT * em }, line)),
  );
  group.append(
    svg("rect", { x: left, y: top, width, height }),
    title(x.title, titleLengths.x, `translate(${left + width / 2} ${top + height + em * 2.8})`),
    title(y.title, titleLengths.y, `translate(${em * 1.1} ${top + height / 2}) rotate(-90)`),
  );
  return group;
}
