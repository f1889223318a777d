// The controls, and the working of each step. It opens on the result.

const LONGEST_MOVE = 700; // milliseconds

function workingBlock({ say, sum, table }) {
  if (say) return html("p", "", say);
  if (sum) return html("div", "sum", ...sum.map((line) => html("div", "", line)));
  const [head, ...rows] = table;
  const row = (cells, cell) =>
    html("tr", "", ...cells.map((text, k) => html(k ? cell : "th", "", text)));
  const body = html("tbody", "", ...rows.map((cells) => row(cells, "td")));
  return html("div", "table", html("table", "", html("thead", "", row(head, "th")), body));
}

class Player {
  constructor(holder, picture, onStep) {
    holder.append(document.getElementById("player").content.cloneNode(true));
    this.frames = picture.frames;
    this.last = picture.frames.length - 1;
    this.onStep = onStep;
    this.pause = Math.max(220, Math.min(1800, 20000 / picture.frames.length));
    this.scene = new SceneView(holder.querySelector(".picture"), picture);
    this.working = holder.querySelector(".working");
    this.playButton = holder.querySelector("[data-action=play]");
    this.slider = holder.querySelector("input");
    this.slider.max = this.last;
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
    for (const button of holder.querySelectorAll("button")) {
      button.addEventListener("click", () => this[button.dataset.action]());
    }
    this.go(this.last);
  }

  first() { this.jump(0); }

  back() { this.jump(Math.max(0, this.place - 1)); }

  // From the result, forward means from the top, unless a held key has only just run into it.
  next(held = false) {
    if (this.place < this.last) this.jump(this.place + 1);
    else if (!held) this.jump(0);
  }

  play() {
    if (this.timer) return this.stop();
    this.go(this.place === this.last ? 0 : this.place + 1);
    if (this.place === this.last) return;
    this.timer = setInterval(() => {
      this.go(this.place + 1);
      if (this.place === this.last) this.stop();
    }, this.pause);
    this.playButton.textContent = "Pause";
    this.working.ariaLive = "off"; // a screen reader could not keep up
  }

  stop() {
    clearInterval(this.timer);
    this.timer = null;
    this.playButton.textContent = "Play";
    this.working.ariaLive = "polite";
  }

  jump(place) {
    this.stop();
    this.go(place);
  }

  go(place) {
    const [from, frame] = [this.frames[this.place], this.frames[place]];
    const glides = Math.abs(place - this.place) === 1 && !matchMedia("(prefers-reduced-motion)").matches;
    this.place = place;
    this.slider.value = place;
    this.slider.ariaValueText = frame.title;
    this.working.replaceChildren(
      html("h3", "", frame.title),
      html("p", "errors", frame.errors),
      ...frame.working.map(workingBlock),
    );
    this.onStep(frame.update);

    cancelAnimationFrame(this.motion);
    if (!glides) return this.scene.show(frame);
    const start = performance.now();
    const length = Math.min(LONGEST_MOVE, this.timer ? this.pause * 0.8 : LONGEST_MOVE);
    const move = () => {
      const time = Math.min(1, (performance.now() - start) / length);
      this.scene.show(frame, from, time * time * (3 - 2 * time));
      if (time < 1) this.motion = requestAnimationFrame(move);
    };
    move();
  }
}
