// The orders of visits. The random ones draw exactly the numbers that loops/orders.py draws.

const RANDOM_ORDERS = ["random-cycle", "shuffle", "random"];

// Output number `step` of the SplitMix64 generator (Steele, Lea and Flood).
function splitmix(state, step) {
  let z = BigInt.asUintN(64, state + BigInt(step + 1) * 0x9E3779B97F4A7C15n);
  z = BigInt.asUintN(64, (z ^ (z >> 30n)) * 0xBF58476D1CE4E5B9n);
  z = BigInt.asUintN(64, (z ^ (z >> 27n)) * 0x94D049BB133111EBn);
  return z ^ (z >> 31n);
}

// BigInt is slow, and every move of a point needs the same numbers again, so they are kept.
let draws = {};

// A number from 0 up to 1, which depends only on the seed and the time.
function randomShare(seed, time) {
  if (draws.seed !== seed) draws = { seed, stream: splitmix(BigInt(seed), 0), shares: [] };
  const { stream, shares } = draws;
  while (shares.length <= time) shares.push(Number(splitmix(stream, shares.length) >> 32n) / 2 ** 32);
  return shares[time];
}

// Yields the points to visit in each pass, without end.
function* passesOf(order, seed, count) {
  const visits = Array.from({ length: count }, (_, k) => k);
  for (let time = 0; ; time += count) {
    const below = (place, limit) => Math.floor(randomShare(seed, time + place) * limit);
    if (order === "random") {
      for (let place = 0; place < count; place++) visits[place] = below(place, count);
    } else if (order === "shuffle" || (order === "random-cycle" && !time)) {
      for (let place = 0; place < count; place++) {
        const there = place + below(place, count - place);
        [visits[place], visits[there]] = [visits[there], visits[place]];
      }
    }
    yield visits;
  }
}
