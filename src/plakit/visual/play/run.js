// PLA and Pocket on points [x1, x2, y], with the updates that `pla train` makes.
//
// The decisions are made in floating point, in the library's order of operations. Beside them the
// same updates are added up exactly, and those numbers are the ones that the page shows.

const TIE_WINNERS = { mistake: 0, negative: -1, positive: 1 };

class Run {
  // `exact` is from `signedVectors`.
  constructor(points, exact, settings) {
    Object.assign(this, { points, exact, settings, tieWinner: TIE_WINNERS[settings.ties] });
    // The start, and then each update. `sum` is w in whole numbers, in units of step / exact.unit.
    this.updates = [{ w: [0, 0, 0], sum: [0n, 0n, 0n] }];
    // A score nearer to 0 than this may have the wrong sign. It is far above any rounding error.
    this.closeCall = 1e-8 * settings.step * Math.max(...points.map(([x1, x2]) => 1 + x1 * x1 + x2 * x2));
    this.passes = 0;
    this.converged = this.train();
    if (settings.algorithm === "pocket") this.fillPocket();
  }

  get total() { return this.updates.length - 1; }

  train() {
    const { order, seed, budget } = this.settings;
    let latest = this.updates[0];
    for (const visits of passesOf(order, seed, this.points.length)) {
      const before = latest;
      this.passes++;
      for (const k of visits) {
        if (!this.judge(latest, k)) continue;
        latest = this.corrected(latest, k);
        this.updates.push(latest);
        if (this.total === budget) return false;
        if (order === "first-mistake") break;
      }
      // A clean pass of random picks may have missed a point.
      if (latest === before && !this.errors(latest)) return true;
    }
  }

  // y times the score.
  lead(w, k) {
    const point = this.points[k];
    return point[2] * (w[1] * point[0] + w[2] * point[1] + w[0]);
  }

  isMistake(lead, k) {
    return lead < 0 || (!lead && this.points[k][2] !== this.tieWinner);
  }

  isWrong(update, k) {
    return this.isMistake(this.lead(update.w, k), k);
  }

  // As `isWrong`, and it notes the first point that exact arithmetic would judge otherwise.
  judge(update, k) {
    const lead = this.lead(update.w, k);
    const isWrong = this.isMistake(lead, k);
    if (Math.abs(lead) < this.closeCall && isWrong !== this.isMistake(dot(update.sum, this.exact.vectors[k]), k)) {
      update.roundedPoint ??= k;
    }
    return isWrong;
  }

  corrected({ w, sum }, k) {
    const [x1, x2, y] = this.points[k];
    const step = this.settings.step * y;
    return {
      point: k,
      pass: this.passes,
      w: [w[0] + step, w[1] + step * x1, w[2] + step * x2],
      sum: sum.map((value, j) => value + this.exact.vectors[k][j]),
    };
  }

  errors(update) {
    let count = 0;
    for (let k = 0; k < this.points.length; k++) count += this.isWrong(update, k);
    return count;
  }

  // Each update gets `pocket`: the number of the update whose weights the pocket then holds.
  fillPocket() {
    let [held, fewest] = [0, Infinity];
    this.updates.forEach((update, t) => {
      const errors = this.errors(update);
      if (errors < fewest) [held, fewest] = [t, errors];
      update.pocket = held;
    });
  }

  // (w0, w1, w2) and a point's score, free of the rounding errors that the run has gathered.
  exactWeights({ sum }) {
    return sum.map((value) => this.settings.step * ratio(value, this.exact.unit));
  }

  exactScore({ sum }, k) {
    const { vectors, unit } = this.exact;
    return this.points[k][2] * this.settings.step * ratio(dot(sum, vectors[k]), unit ** 2n);
  }
}
