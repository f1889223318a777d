// The sets of points that the page offers. A point is [x1, x2, y].

const data = JSON.parse(find("#data").textContent);

const gate = (...labels) => [[0, 0], [0, 1], [1, 0], [1, 1]].map((corner, k) => [...corner, labels[k]]);

// Points on a grid of tenths, the same every time. `label` may return 0 to leave a place empty.
function scattered(count, seed, label) {
  const points = [];
  for (let time = 0; points.length < count; time += 2) {
    const [x1, x2] = [time, time + 1].map((each) => Math.round(60 * randomShare(seed, each) - 30) / 10);
    const isClear = points.every(([a, b]) => Math.hypot(a - x1, b - x2) > 0.45);
    const y = isClear && label(x1, x2, points.length);
    if (y) points.push([x1, x2, y]);
  }
  return points;
}

// The side of the line x2 = 1 - 0.7 * x1, or 0 within `gap` of it.
function side(x1, x2, gap) {
  const height = x2 - (1 - 0.7 * x1);
  return Math.abs(height) < gap ? 0 : Math.sign(height);
}

// Each is laid over the present state.
const PRESETS = {
  ...(data.own && { own: data.own }),
  example: { points: data.example },
  and: { points: gate(-1, -1, -1, 1) },
  xor: { points: gate(-1, 1, 1, -1) },
  thin: { points: [...scattered(20, 1, (x1, x2) => side(x1, x2, 1)), [-2, 2.4, 1], [0, 0.9, -1], [2, -0.4, 1]] },
  noise: { points: scattered(40, 2, (x1, x2, k) => side(x1, x2, 0.2) * (k % 10 === 5 ? -1 : 1)) },
  empty: { points: [] },
};
