// Points as whole numbers, so that sums and products are exact. As in `pla check`, a number stands
// for its shortest decimal form: 0.1 is one tenth.

// [whole, power] such that the value is whole * 10^power.
function decimalParts(value) {
  const [mantissa, power] = value.toExponential().split("e");
  const [before, after = ""] = mantissa.split(".");
  return [BigInt(before + after), Number(power) - after.length];
}

// The vector y * (1, x1, x2) of each point [x1, x2, y], times `unit`, which is a power of ten.
function signedVectors(points) {
  const parts = points.map(([x1, x2, y]) => [y, y * x1, y * x2].map(decimalParts));
  const places = Math.max(0, ...parts.flat().map(([, power]) => -power));
  const vectors = parts.map((vector) => vector.map(([whole, power]) => whole * 10n ** BigInt(power + places)));
  return { vectors, unit: 10n ** BigInt(places) };
}

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

// a / b as an ordinary number, even if a and b are each too large to be one.
function ratio(a, b) {
  const shift = 20 + String(b).length; // enough for 20 digits of the smallest quotient
  return Number(`${(a * 10n ** BigInt(shift)) / b}e-${shift}`);
}
