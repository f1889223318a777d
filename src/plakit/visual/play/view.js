// The part of the plane that the board shows, and the grid on which points are placed.

const PADDING = 1.2; // the view's size, over that of the points
const MOST_SQUEEZE = 5; // columns whose ranges differ more than this get axes of their own scale
const LEAST_GRID_STEPS = 25; // across the board; there are fewer than ten times as many

class View {
  // It shows all the points, and the origin too unless they are far from it.
  constructor(points) {
    const ranges = [0, 1].map((j) => {
      const values = points.length ? points.map((point) => point[j]) : [-3, 3];
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const isFar = high > low && Math.max(low, -high) > 2 * (high - low);
      if (isFar) return [low, high];
      // w may point any way from the origin, so it needs room on the other side too.
      const room = (low < 0 && high > 0 ? 0.6 : 0.25) * Math.max(-low, high);
      return [Math.min(low, -room), Math.max(high, room)];
    });
    const halves = ranges.map(([low, high]) => (PADDING * (high - low)) / 2);
    const longer = Math.max(...halves) || 3;
    this.centre = ranges.map(([low, high]) => (low + high) / 2);
    // Only on equal axes does w look perpendicular to its line.
    this.isEqual = halves.every((half) => !half || half * MOST_SQUEEZE >= longer);
    // Points about 1 apart, such as those of AND, need room around them for the arrows.
    const least = longer > 0.3 ? 1.6 : longer / MOST_SQUEEZE;
    this.halves = this.isEqual ? halves.map((half) => Math.max(half, least)) : halves;
    this.setShape(1);
  }

  // `shape` is the board's width over its height.
  setShape(shape) {
    const [across, up] = this.halves;
    const half = Math.max(across / shape, up);
    const halves = this.isEqual ? [half * shape, half] : this.halves;
    this.shape = shape;
    this.axes = halves.map((each, j) => ({ low: this.centre[j] - each, high: this.centre[j] + each }));
    this.grid = this.halves.map((each) =>
      Math.floor(Math.log10((2 * (this.isEqual ? Math.max(across, up) : each)) / LEAST_GRID_STEPS)));
  }

  // A point that is given stays where it is on the board.
  zoom(factor, about = this.centre) {
    const halves = this.halves.map((half) => half / factor);
    // Beyond these, the grid would need more digits than a number has.
    const isUsable = (half, j) => isCoordinate(half * 1e3) && isCoordinate(half / 1e3) && half > 1e-10 * Math.abs(about[j]);
    if (!halves.every(isUsable)) return;
    this.halves = halves;
    this.centre = this.centre.map((value, j) => about[j] + (value - about[j]) / factor);
    this.setShape(this.shape);
  }

  shares(place) {
    return this.axes.map(({ low, high }, j) => (place[j] - low) / (high - low));
  }

  shows(place) {
    return this.shares(place).every((share) => share >= 0 && share <= 1);
  }

  // The place on the grid that is nearest to some shares of the board, or `steps` away from it.
  snapped(shares, steps = [0, 0]) {
    return this.axes.map(({ low, high }, j) => {
      const unit = 10 ** this.grid[j];
      const wanted = Math.round((low + shares[j] * (high - low)) / unit) + steps[j];
      const count = Math.max(Math.ceil(low / unit), Math.min(Math.floor(high / unit), wanted));
      return Number(`${count}e${this.grid[j]}`);
    });
  }

  // Whether w has a line that passes the view by.
  misses(w) {
    const [c, a, b] = this.line(w);
    return Boolean(a || b) && Math.abs(c + a / 2 + b / 2) > (Math.abs(a) + Math.abs(b)) / 2;
  }

  // The score w·x as c + a*x + b*y, where x and y are shares of the board.
  line([w0, w1, w2]) {
    const [x, y] = this.axes;
    return [w0 + w1 * x.low + w2 * y.low, w1 * (x.high - x.low), w2 * (y.high - y.low)];
  }
}
