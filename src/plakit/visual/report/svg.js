// What the scenes and the charts share. Text only ever enters the page as text nodes.
"use strict";

function html(name, className, ...children) {
  const element = document.createElement(name);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

const COLOUR_COUNT = 7;
const colourClass = (code) => (code < 0 ? "unlabelled" : `k${code % COLOUR_COUNT}`);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// Pictures are laid out in pixels, so that their text is the same size on any screen.
function whenResized(element, draw) {
  let last = "";
  new ResizeObserver(([{ contentRect: { width, height } }]) => {
    if (!width || !height || last === `${width} ${height}`) return;
    last = `${width} ${height}`;
    draw(width, height);
  }).observe(element);
}

const textSize = () => parseFloat(getComputedStyle(document.documentElement).fontSize) * 0.8;

// Round values from low to high, as [value, label].
function evenTicks(low, high, most, leastStep = 0) {
  const rough = (high - low) / Math.max(most, 4);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(leastStep, power * [1, 2, 5, 10].find((k) => k * power >= rough));
  const first = Math.ceil(low / step);
  const count = Math.min(20, Math.floor(high / step) - first + 1);
  return Array.from({ length: count }, (_, k) => Number(((first + k) * step).toPrecision(15)))
    .map((value) => [value, tickLabel(value)]);
}

function tickLabel(value) {
  const size = Math.abs(value);
  const extreme = size && (size >= 1e6 || size < 1e-4) && value.toExponential().length < 9;
  const text = extreme ? value.toExponential().replace("+", "") : (value + 0).toLocaleString("en", { maximumSignificantDigits: 15 });
  return text.replace(/^-/, "−");
}

function powerTicks(low, high, most) {
  const first = Math.ceil(Math.log10(low));
  const last = Math.floor(Math.log10(high));
  if (last - first < 2) { // too few powers to read a value from
    const steps = [first - 1, first, first + 1].flatMap((power) => [1, 2, 5].map((k) => Number(`${k}e${power}`)));
    return steps.filter((value) => low <= value && value <= high).map((value) => [value, tickLabel(value)]);
  }
  const stride = Math.ceil((last - first + 1) / Math.max(most, 2));
  const ticks = [];
  for (let power = first; power <= last; power += stride) {
    ticks.push([Number(`1e${power}`), tickLabel(Number(`1e${power}`))]);
  }
  return ticks;
}

// The box that leaves room for the axes. Ticks are [share of the axis, label].
function plotBox(width, height, yTicks) {
  const em = textSize();
  const longest = Math.max(0, ...yTicks.map(([, label]) => label.length));
  const left = em * (2 + 0.62 * longest + (longest ? 0.4 : 0));
  return { left, top: em * 0.6, width: width - left - em, height: height - em * 4.1, em };
}

function drawAxes(box, x, y) {
  const { left, top, width, height, em } = box;
  const group = svg("g", { class: "axes" });
  for (const [share, label] of x.ticks) {
    const at = left + share * width;
    group.append(
      svg("path", { d: `M${at} ${top}v${height}` }),
      svg("text", { x: at, y: top + height + em * 1.35, "text-anchor": "middle" }, label),
    );
  }
  for (const [share, label] of y.ticks) {
    const at = top + (1 - share) * height;
    group.append(
      svg("path", { d: `M${left} ${at}h${width}` }),
      svg("text", { x: left - em * 0.5, y: at + em * 0.35, "text-anchor": "end" }, label),
    );
  }
  const title = (text, room, transform) =>
    svg("text", { class: "title", "text-anchor": "middle", transform }, shortened(text, room / em / 0.5));
  group.append(
    svg("rect", { x: left, y: top, width, height }),
    title(x.title, width, `translate(${left + width / 2} ${top + height + em * 3})`),
    title(y.title, height, `translate(${em} ${top + height / 2}) rotate(-90)`),
  );
  return group;
}

function legendEntry(name, mark) {
  const swatch = svg("svg", { viewBox: "-14 -10 28 20", "aria-hidden": "true" }, mark);
  return html("li", "", swatch, html("bdi", "", shortened(name, 48)));
}
