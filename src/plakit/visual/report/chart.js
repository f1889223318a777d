// Curves against the number of updates, with a cursor that follows the player.

const SCALES = { linear: (value) => value, log: Math.log10, log1p: (value) => Math.log10(1 + value) };

function chartAxis(scale, values, most, whole) {
  const stretch = SCALES[scale];
  const low = scale === "log" ? Math.min(...values) : 0;
  let high = Math.max(...values);
  if (high <= low) high = low * 10 || 1;
  const room = 0.04 * (stretch(high) - stretch(low));
  const start = stretch(low) - (scale === "log" ? room : 0);
  const share = (value) => (stretch(value) - start) / (stretch(high) + room - start);
  const ticks = scale === "linear" ? evenTicks(low, high, most, whole ? 1 : 0) : powerTicks(low || 1, high, most);
  return { share, ticks: ticks.map(([value, label]) => [share(value), label]) };
}

function seriesClass({ colour, kind, dashed }) {
  return `${kind === "point" ? "point" : "curve"} ${kind} ${colourClass(colour)}${dashed ? " dashed" : ""}`;
}

class ChartView {
  constructor(holder, chart) {
    this.chart = chart;
    this.canvas = svg("svg", { role: "img", "aria-label": chart.title });
    this.cursor = svg("path", { class: "cursor" });
    const area = html("div", "area", this.canvas);
    const keys = chart.series.map((series) => legendEntry(series.name, series.kind === "point"
      ? svg("circle", { r: 6, class: seriesClass(series) })
      : svg("path", { d: "M-13 0h26", class: seriesClass(series) })));
    holder.append(area, html("ul", "legend", ...keys));
    whenResized(area, (width, height) => this.build(width, height));
  }

  build(width, height) {
    const { series, x_scale: xScale, y_scale: yScale, y_title: yTitle } = this.chart;
    const x = chartAxis(xScale, series.flatMap((each) => each.x), width / 80, true);
    const y = chartAxis(yScale, series.flatMap((each) => each.y), height / 55, false);
    const box = plotBox(width, height, y.ticks);
    const across = (value) => box.left + x.share(value) * box.width;
    const up = (value) => box.top + (1 - y.share(value)) * box.height;

    const drawn = series.flatMap((each) => {
      const places = each.x.map((value, k) => [across(value), up(each.y[k])]);
      const dots = (r, name) => places.map(([cx, cy]) => svg("circle", { cx, cy, r, class: name }));
      if (each.kind === "point") return dots(6, seriesClass(each));
      const moves = places.map(([px, py]) => (each.kind === "stairs" ? `H${px}V${py}` : `L${px} ${py}`));
      const path = svg("path", { d: `M${places[0]}${moves.join("")}`, class: seriesClass(each) });
      const few = each.kind === "bold" && places.length < 30;
      return [path, ...(few ? dots(3.5, `point ${colourClass(each.colour)}`) : [])];
    });
    const xTitle = xScale === "linear" ? "updates, t" : "updates, t (log scale)";
    const axes = drawAxes(box, { ...x, title: xTitle }, { ...y, title: yTitle });
    this.canvas.replaceChildren(axes, this.cursor, ...drawn);
    this.cursorPath = (update) => `M${across(update)} ${box.top}v${box.height}`;
    this.follow(this.update);
  }

  follow(update) {
    this.update = update;
    const onAxis = Number.isInteger(update) && (update > 0 || this.chart.x_scale !== "log");
    this.cursor.setAttribute("d", onAxis && this.cursorPath ? this.cursorPath(update) : "");
  }
}
