// Every change that the user can make. The pointer, the keys and the buttons all come here.

class Editor {
  // `onChange` is called after anything has changed, and `onCommit` after a change is complete.
  constructor(state, onChange, onCommit) {
    Object.assign(this, { state, onChange, onCommit });
    this.stack = new UndoStack(state);
    this.label = 1; // of the next point to be added
    this.chosen = null; // a point's place in the list
    this.warning = "";
    this.fitView();
  }

  // A draft, such as each move of a drag, is shown at once but is not a step for undo.
  draft(changes) {
    this.state = { ...this.state, ...changes };
    this.warning = "";
    this.onChange();
  }

  commit(changes) {
    if (changes) this.draft(changes);
    this.stack.push(this.state);
    this.onCommit();
  }

  // Other points altogether.
  load(changes) {
    this.chosen = null;
    this.commit({ names: null, ...changes });
    this.fitView();
  }

  // -1 to undo, and +1 to redo.
  travel(by) {
    const before = this.state.points;
    this.stack.move(by);
    this.chosen = null;
    this.state = this.stack.state;
    this.draft({});
    this.onCommit();
    if (this.state.points.filter((point) => !before.includes(point)).length > 1) this.fitView();
  }

  warn(warning) {
    this.warning = warning;
    this.onChange();
  }

  choose(k) {
    if (this.chosen !== null) this.cursor = this.state.points[this.chosen].slice(0, 2);
    this.chosen = k;
    this.warn("");
  }

  setLabel(label) {
    this.label = label;
    this.onChange();
  }

  add(place, label = this.label) {
    const { points } = this.state;
    this.choose(null);
    this.cursor = place;
    if (points.length === data.limits.points) this.warn(words.full(points.length));
    else if (this.accepts(place)) this.commit({ points: [...points, [...place, label]] });
  }

  // This is a draft.
  move(place) {
    const { points } = this.state;
    const [x1, x2, y] = points[this.chosen];
    const isNew = place[0] !== x1 || place[1] !== x2;
    if (isNew && this.accepts(place)) this.draft({ points: points.with(this.chosen, [...place, y]) });
  }

  relabel() {
    const { points } = this.state;
    const [x1, x2, y] = points[this.chosen];
    this.commit({ points: points.with(this.chosen, [x1, x2, -y]) });
  }

  remove() {
    const { chosen } = this;
    this.choose(null);
    this.commit({ points: this.state.points.filter((_, k) => k !== chosen) });
  }

  accepts(place) {
    const isUsable = place.every(isCoordinate);
    if (!isUsable) this.warn(words.badNumber(data.limits.smallest, data.limits.largest));
    return isUsable;
  }

  fitView() {
    this.view = new View(this.state.points);
    this.moveCursor(this.view.snapped([0.5, 0.5]));
  }

  zoom(factor) {
    this.view.zoom(factor, this.state.points[this.chosen]);
    this.moveCursor(this.view.snapped(this.view.shares(this.cursor)));
  }

  moveCursor(place) {
    this.cursor = place;
    this.onChange();
  }
}
