// The panel that says whether the points are separable.

const METER_DIGITS = 8; // a bar is full at a number of this many digits

// `run` and `verdict` are null unless there are points of both classes.
function showVerdict(points, verdict, run) {
  const panel = find("#verdict");
  if (!verdict) {
    const [heading, sentence] = points.length ? words.oneClass : words.noPoints;
    return panel.replaceChildren(html("h2", "", heading), html("p", "", sentence));
  }
  const twins = coincident(points, 1);
  panel.replaceChildren(
    ...(verdict.isSeparable ? boundStory(verdict, run) : witnessStory(points, verdict)),
    twins ? html("p", "note", words.twins(...twins.map((k) => k + 1))) : "",
  );
}

function boundStory({ radius, margin, bound, corners }, run) {
  const length = (name, value) => html("div", "", html("dt", "", name), html("dd", "", number(value)));
  const lengths = html("dl", "", length(words.radius, radius), length(words.margin, margin));
  return [
    html("div", "headline", html("h2", "", words.separable), lengths),
    html("div", "meters", ...meter(words.allowed, bound, "k3"), ...meter(words.made, run.total, "k2")),
    html("p", "note", words.lesson(corners.map((k) => k + 1))),
  ];
}

// `count` may be a BigInt of any size.
function meter(name, count, colour) {
  const digits = String(count);
  const share = Math.min(1, Math.log10(1 + Number(count)) / METER_DIGITS);
  const text = digits.length <= 12
    ? written(Number(count))
    : `${digits[0]}.${digits.slice(1, 4)}e${digits.length - 1}`;
  const bar = svg("svg", { class: colour, "aria-hidden": "true" }, svg("rect", { width: `${100 * share}%`, height: "100%" }));
  return [html("span", "", name), bar, html("b", "", text)];
}

function witnessStory(points, { corners }) {
  const [few, many] = [1, -1].map((y) => corners.filter((k) => points[k][2] === y).map((k) => k + 1))
    .sort((a, b) => a.length - b.length);
  const heading = html("h2", "", words.notSeparable);
  if (corners.length === 2) return [heading, html("p", "", words.samePlace(...corners.map((k) => k + 1)))];
  let why = words.crossing(few, many);
  if (few.length === 1) why = (many.length === 2 ? words.between : words.inside)(few[0], many);
  return [heading, html("p", "", why), html("p", "note", words.neverStops)];
}
