// Numbers as they are printed, and sums with enough digits for a calculator to confirm them.

const DIGITS = 4;
const SHORT_DIGITS = 6; // a number that needs no more than these is printed in full
const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 17 });

const toDigits = (value, digits) => Number(value.toPrecision(digits));
// Twelve digits leave out the noise of floating point, as in 0.1 + 0.2 = 0.30000000000000004.
const isSame = (a, b) => toDigits(a, 12) === toDigits(b, 12);

function rounded(value, digits = DIGITS) {
  if (isSame(toDigits(value, SHORT_DIGITS), value)) return toDigits(value, SHORT_DIGITS);
  const size = Math.abs(value);
  return size >= 10 ** digits && size < 1e11 ? Math.round(value) : toDigits(value, digits);
}

// Every digit of a number that has been rounded already.
function written(value) {
  const size = Math.abs(value);
  const plain = PLAIN.format(value + 0);
  const power = value.toExponential().replace("+", "");
  const isExtreme = size && (size >= 1e9 || size < 1e-5) && power.length < plain.length;
  return (isExtreme ? power : plain).replace(/^-/, "−");
}

const number = (value) => written(rounded(value));

// Each term is a list of factors, and `total` is the sum of their products. The factors get more
// digits until the printed numbers themselves give the printed total.
function confirmableSum(terms, total) {
  const result = rounded(total);
  for (let digits = DIGITS; ; digits++) {
    const shown = terms.map((factors) => factors.map((factor) => rounded(factor, digits)));
    const products = shown.map((factors) => factors.reduce((a, b) => a * b));
    const sum = products.reduce((a, b) => a + b, 0);
    const size = products.reduce((a, b) => a + Math.abs(b), 0);
    const error = Math.abs(sum - result);
    const isExact = error <= 1e-15 * size; // but for the rounding of this very sum
    // A total of 0 has no last digit to confirm, so the terms need only cancel to the digits shown.
    if (isExact || error < (result ? halfLastDigit(result) : 1e-7 * size) || digits === 17) {
      return { terms: shown.map((factors) => factors.map(written)), total: written(result), isExact };
    }
  }
}

function halfLastDigit(value) {
  const [mantissa, power] = Math.abs(value).toExponential().split("e");
  return 0.5 * 10 ** (Number(power) + 1 - Math.max(DIGITS, mantissa.replace(".", "").length));
}
