// Whether a line separates the points, decided with no rounding at all.
//
// Take the convex hull of the vectors y * (1, x1, x2). If it holds the origin, no line separates
// the points, and the corners around the origin are the points in the way. Otherwise its point
// nearest to the origin is the widest separator, and the length of that is the margin, rho.
// The search is that of Gilbert, Johnson and Keerthi. A point of the hull is held as the vector
// `sum` over the number `total`, with the `corners` of which it is a convex combination.

function determinant(rows) {
  if (!rows.length) return 1n;
  const minor = (column) => rows.slice(1).map((row) => row.filter((_, j) => j !== column));
  return rows[0].reduce((sum, entry, j) => sum + (j % 2 ? -entry : entry) * determinant(minor(j)), 0n);
}

// The point nearest to the origin on the flat through some corners, if it is strictly between them.
function nearestOnFace(vectors, corners) {
  const [first, ...others] = corners.map((k) => vectors[k]);
  const edges = others.map((other) => other.map((value, j) => value - first[j]));
  const gram = edges.map((a) => edges.map((b) => dot(a, b)));
  const total = determinant(gram);
  // Cramer's rule. The Gram matrix is symmetric, so a row can stand in for a column.
  const target = edges.map((edge) => -dot(edge, first));
  const weights = edges.map((_, i) => determinant(gram.map((row, k) => (k === i ? target : row))));
  const firstWeight = weights.reduce((rest, weight) => rest - weight, total);
  if (![total, firstWeight, ...weights].every((value) => value > 0n)) return null;
  const sum = first.map((value, j) => edges.reduce((part, edge, i) => part + weights[i] * edge[j], total * value));
  return { corners, sum, total };
}

// Whether some of the way from a point towards a vector is nearer to the origin.
const leadsNearer = ({ sum, total }, vector) => dot(sum, vector) * total < dot(sum, sum);

const subsets = (items) => items.reduce((found, item) => [...found, ...found.map((set) => [...set, item])], [[]]);

// Each round comes strictly nearer, and there are only so many faces, so the search ends.
function nearestInHull(vectors) {
  let nearest = nearestOnFace(vectors, [0]);
  for (;;) {
    const { corners, sum } = nearest;
    const scores = vectors.map((vector) => dot(sum, vector));
    const lowest = scores.reduce((best, score, k) => (score < scores[best] ? k : best), 0);
    if (!leadsNearer(nearest, vectors[lowest])) return nearest;
    nearest = subsets(corners)
      .map((kept) => nearestOnFace(vectors, [...kept, lowest]))
      .find((point) => point && !corners.some((k) => leadsNearer(point, vectors[k])));
  }
}

// The first two points that are in one place and whose labels multiply to `sign`.
function coincident(points, sign) {
  const seen = new Map();
  for (const [k, [x1, x2, y]] of points.entries()) {
    const earlier = seen.get(`${x1} ${x2} ${sign * y}`);
    if (earlier !== undefined) return [earlier, k];
    seen.set(`${x1} ${x2} ${y}`, k);
  }
  return null;
}

// `corners` are the points in the way, or else those on which the margin rests.
function decide(points, { vectors, unit }) {
  const clash = coincident(points, -1);
  if (clash) return { isSeparable: false, corners: clash };
  const { corners, sum, total } = nearestInHull(vectors);
  corners.sort((a, b) => a - b);
  const nearest = dot(sum, sum);
  if (!nearest) return { isSeparable: false, corners };
  const longest = vectors.map((vector) => dot(vector, vector)).reduce((a, b) => (a > b ? a : b));
  return {
    isSeparable: true,
    corners,
    widest: sum.map((value) => ratio(value, total * unit)),
    radius: Math.sqrt(ratio(longest, unit ** 2n)),
    margin: Math.sqrt(ratio(nearest, (total * unit) ** 2n)),
    bound: (longest * total ** 2n) / nearest, // rounded down, as updates come in whole numbers
  };
}
