// A picture is laid out in pixels, so that its text is the same size on any screen. It is
// therefore drawn again whenever its box changes, and for printing.

// The size of the paper is not known to a script, so a picture of this shape is scaled to fit it.
const PAPER = { width: 400, height: 300, em: 12.5 };

const pictures = [];
let isPrinting = false;

class Picture {
  // `draw` gets { width, height, em }, and fills the canvas.
  constructor(label, draw) {
    this.draw = draw;
    this.canvas = svg("svg", { role: "img", "aria-label": label });
    this.area = html("div", "area", this.canvas);
    new ResizeObserver(() => this.layOut()).observe(this.area);
    pictures.push(this);
  }

  layOut() {
    const { width, height } = this.area.getBoundingClientRect();
    const em = parseFloat(getComputedStyle(document.documentElement).fontSize) * 0.82;
    const size = isPrinting ? PAPER : { width, height, em };
    if (!size.width || !size.height) return;
    this.canvas.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
    this.canvas.setAttribute("font-size", size.em);
    this.draw(size);
  }
}

// `prepare` may make more pictures, which are then printed too.
function layOutWhenPrinted(prepare = () => {}) {
  const layOutAll = () => pictures.forEach((picture) => picture.layOut());
  addEventListener("beforeprint", () => {
    prepare();
    isPrinting = true;
    layOutAll();
  });
  addEventListener("afterprint", () => {
    isPrinting = false;
    requestAnimationFrame(layOutAll); // until then, Firefox still gives the sizes on paper
  });
}

const COLOUR_COUNT = 7;
const colourClass = (colour) => (colour < 0 ? "unlabelled" : `k${colour % COLOUR_COUNT}`);

const swatch = (mark) => svg("svg", { class: "swatch", viewBox: "-14 -10 28 20", "aria-hidden": "true" }, mark);
const lineMark = (className) => svg("path", { d: "M-13 0h26", class: className });
const legendEntry = (name, mark) => html("li", "", swatch(mark), html("bdi", "", name));
