// Curves against the number of updates. A cursor follows the player or the pointer, and the legend
// gives each curve's value there.

const SCALES = { linear: (value) => value, log: Math.log10, log1p: (value) => Math.log10(1 + value) };

function powerValues(low, high, most) {
  const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
  if (last - first < 2) { // too few powers to read a value from
    return [first - 1, first, first + 1].flatMap((power) => [1, 2, 5].map((k) => Number(`${k}e${power}`)))
      .filter((value) => low <= value && value <= high);
  }
  const stride = Math.ceil((last - first + 1) / Math.max(most, 2));
  return Array.from({ length: (last - first) / stride + 1 }, (_, k) => Number(`1e${first + k * stride}`));
}

function chartAxis(title, scale, values, most, leastStep) {
  const stretch = SCALES[scale];
  const low = scale === "log" ? Math.min(...values) : 0;
  let high = Math.max(...values);
  if (high <= low) high = low * 10 || 1;
  const room = 0.04 * (stretch(high) - stretch(low));
  const start = stretch(low) - (scale === "log" ? room : 0);
  const share = (value) => (stretch(value) - start) / (stretch(high) + room - start);
  const ticks = scale === "linear" ? evenValues(low, high, most, leastStep) : powerValues(low || 1, high, most);
  return { title, share, ticks: ticks.map((value) => [share(value), written(value)]) };
}

function seriesClass({ colour, kind, dashed }) {
  return `${kind === "point" ? "point" : "curve"} ${kind} ${colourClass(colour)}${dashed ? " dashed" : ""}`;
}

// Undefined where the curve was not measured. Stairs and level lines hold their value.
function valueAt({ x, y, kind }, update) {
  const last = x.findLastIndex((each) => each <= update);
  const holds = kind === "stairs" || (kind === "limit" && y[0] === y.at(-1));
  return holds || (kind !== "point" && x[last] === update) ? y[last] : undefined;
}

class ChartView {
  constructor(holder, chart) {
    this.chart = chart;
    this.isOverPasses = chart.x_title.startsWith("pass");
    this.cursor = svg("path", { class: "cursor on-screen" });
    this.picture = new Picture(chart.title, (size) => this.draw(size));
    this.heading = html("li");
    this.values = chart.series.map(() => html("b"));
    const entries = chart.series.map((series, k) => {
      const name = seriesClass(series);
      const mark = series.kind === "point" ? svg("circle", { r: 5, class: name }) : lineMark(name);
      const entry = legendEntry(series.name, mark);
      entry.append(this.values[k]);
      return entry;
    });
    holder.append(this.picture.area, html("ul", "legend", this.heading, ...entries));
    const { area } = this.picture;
    area.addEventListener("pointermove", (event) => this.read(this.updateNear(event.clientX)));
    area.addEventListener("pointerleave", () => this.read(this.update));
  }

  draw(size) {
    const { series, x_scale: xScale, y_scale: yScale, y_title: yTitle } = this.chart;
    const xTitle = this.chart.x_title + (xScale === "linear" ? "" : " (log scale)");
    const x = chartAxis(xTitle, xScale, series.flatMap((each) => each.x), size.width / 80, 1);
    const y = chartAxis(yTitle, yScale, series.flatMap((each) => each.y), size.height / 40, 0);
    const box = this.box = plotBox(size, x, y);
    this.across = (value) => box.left + x.share(value) * box.width;
    const up = (value) => box.top + (1 - y.share(value)) * box.height;

    const drawn = series.flatMap((each) => {
      const places = each.x.map((value, k) => [this.across(value), up(each.y[k])]);
      const dots = (r, name) => places.map(([cx, cy]) => svg("circle", { cx, cy, r, class: name }));
      if (each.kind === "point") return dots(places.length > 1 ? 3.5 : 6, seriesClass(each));
      const moves = places.map(([px, py]) => (each.kind === "stairs" ? `H${px}V${py}` : `L${px} ${py}`));
      const path = svg("path", { d: `M${places[0]}${moves.join("")}`, class: seriesClass(each) });
      const isDotted = each.kind === "bold" && places.length < 30;
      return [path, ...(isDotted ? dots(3.5, `point ${colourClass(each.colour)}`) : [])];
    });
    this.picture.canvas.replaceChildren(drawAxes(box, x, y), this.cursor, ...drawn);
    this.read(this.update);
  }

  updateNear(clientX) {
    const at = clientX - this.picture.area.getBoundingClientRect().left;
    const distance = (update) => Math.abs(this.across(update) - at);
    return this.chart.series.filter(({ kind }) => kind !== "limit" && kind !== "point").flatMap(({ x }) => x)
      .reduce((best, update) => (distance(update) < distance(best) ? update : best));
  }

  // A chart over passes does not follow the player, and stays at its last pass.
  follow(update) {
    this.update = this.isOverPasses ? this.chart.series[0].x.at(-1) : update;
    this.read(this.update);
  }

  read(update) {
    const isOnAxis = update > 0 || this.chart.x_scale !== "log";
    const { box } = this;
    this.cursor.setAttribute("d", box && isOnAxis ? `M${this.across(update)} ${box.top}v${box.height}` : "");
    this.heading.textContent = `At ${this.isOverPasses ? "pass" : "update"} ${written(update)}:`;
    const unit = this.chart.y_title.includes("%") ? "%" : "";
    this.chart.series.forEach((series, k) => {
      const value = valueAt(series, update);
      this.values[k].textContent = value === undefined ? "" : written(toDigits(value, DIGITS)) + unit;
    });
  }
}
