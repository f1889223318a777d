// The buttons and the slider that move through the frames of a run.

const LONGEST_GLIDE = 700; // milliseconds

const ICONS = {
  first: "M4 4h2v12H4zM16 4v12l-9-6z",
  back: "M12.5 3l1.5 1.5L8.5 10l5.5 5.5-1.5 1.5-7-7z",
  next: "M7.5 3L6 4.5l5.5 5.5L6 15.5 7.5 17l7-7z",
};

const CONTROL_WORDS = {
  first: "Back to the start",
  back: "Step back (left arrow)",
  play: "Play",
  pause: "Pause",
  next: "Step forward (right arrow)",
  slider: "Step of the run",
};

class Controls {
  // `describe(place)` gives a frame's words, which go into `working`.
  // `draw(place, from, share)` draws the picture that is `share` of the way to it from another.
  constructor(working, describe, draw) {
    Object.assign(this, { working, describe, draw });
    this.buttons = {};
    for (const action of ["first", "back", "play", "next"]) {
      const button = this.buttons[action] = html("button", action === "play" ? "primary" : "");
      if (ICONS[action]) button.append(svg("svg", { viewBox: "0 0 20 20" }, svg("path", { d: ICONS[action] })));
      button.dataset.action = action;
      button.addEventListener("click", () => this[action]());
    }
    this.slider = Object.assign(html("input"), { type: "range", min: 0 });
    this.slider.addEventListener("input", () => this.jump(this.slider.valueAsNumber));
    this.element = html("div", "controls", ...Object.values(this.buttons), this.slider);
    this.setWords(CONTROL_WORDS);
  }

  setWords(words) {
    this.words = words;
    for (const action in ICONS) this.buttons[action].title = this.buttons[action].ariaLabel = words[action];
    this.slider.ariaLabel = words.slider;
    this.stop();
  }

  // A run opens on its result.
  open(frameCount) {
    this.place = this.last = this.slider.max = frameCount - 1;
    // Play takes about 20 seconds, unless that would be too quick to follow or too slow to bear.
    this.pause = Math.max(120, Math.min(1800, 20000 / frameCount));
    this.jump(this.last);
  }

  first() { this.jump(0); }

  back() { this.jump(Math.max(0, this.place - 1)); }

  // From the result, forward means from the start, unless a held key has only just run into it.
  next(isHeld = false) {
    if (this.place < this.last) this.jump(this.place + 1);
    else if (!isHeld) this.jump(0);
  }

  play() {
    if (this.timer) return this.stop();
    this.go(this.place === this.last ? 0 : this.place + 1);
    if (this.place === this.last) return;
    this.timer = setInterval(() => {
      this.go(this.place + 1);
      if (this.place === this.last) this.stop();
    }, this.pause);
    this.buttons.play.textContent = this.words.pause;
    this.working.ariaLive = "off"; // a screen reader could not keep up
  }

  stop() {
    clearInterval(this.timer);
    this.timer = null;
    this.buttons.play.textContent = this.words.play;
    this.working.ariaLive = "polite";
  }

  // The left and right arrows step, unless the element in focus has its own use for them.
  takeKey(event) {
    const { key, target } = event;
    const scrolls = target.matches(".table") && target.scrollWidth > target.clientWidth;
    if (event.defaultPrevented || scrolls || target.matches("input, select")) return;
    if (!["ArrowLeft", "ArrowRight"].includes(key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (key === "ArrowLeft") this.back();
    else this.next(event.repeat);
  }

  jump(place) {
    this.stop();
    this.go(place);
  }

  go(place) {
    const [from, frame] = [this.place, this.describe(place)];
    this.place = this.slider.value = place;
    this.slider.ariaValueText = frame.title;
    showWorking(this.working, frame);

    cancelAnimationFrame(this.motion);
    const glides = Math.abs(place - from) === 1 && !matchMedia("(prefers-reduced-motion)").matches;
    if (!glides) return this.draw(place, place, 1);
    const start = performance.now();
    const length = Math.min(LONGEST_GLIDE, this.timer ? this.pause * 0.8 : LONGEST_GLIDE);
    const glide = () => {
      const time = Math.min(1, (performance.now() - start) / length);
      this.draw(place, from, time * time * (3 - 2 * time));
      if (time < 1) this.motion = requestAnimationFrame(glide);
    };
    glide();
  }
}
