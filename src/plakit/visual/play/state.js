// What the user has made: { points, names, ...settings }. `names` holds those of a file's columns
// and classes, or is null. A state is never changed in place. The page's address carries it.

const CHOICES = {
  algorithm: ["pla", "pocket"],
  order: ["cyclic", "first-mistake", ...RANDOM_ORDERS],
  ties: Object.keys(TIE_WINNERS),
  step: [1, 2, 0.5, 0.2, 0.1, 0.01],
  budget: [1000, 10, 50, 200, 10000],
  seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
};
const DEFAULTS = Object.fromEntries(Object.entries(CHOICES).map(([name, values]) => [name, values[0]]));
const FIRST_STATE = { ...DEFAULTS, names: null, ...(PRESETS.own ?? PRESETS.example) };

const choiceNamed = (name, text) => CHOICES[name].find((value) => String(value) === text);

function isCoordinate(value) {
  const size = Math.abs(value);
  return size === 0 || (data.limits.smallest <= size && size <= data.limits.largest);
}

// The part of a link after "#", such as "order=shuffle&count=2&points=1_2_p*0.5_-3_n". The count
// shows whether a long link was cut short on its way.
function linkTo(state, language) {
  const fields = new URLSearchParams();
  if (language) fields.set("language", language);
  for (const name in CHOICES) if (state[name] !== DEFAULTS[name]) fields.set(name, state[name]);
  for (const [kind, pair] of Object.entries(state.names ?? {})) pair.forEach((name) => fields.append(kind, name));
  fields.set("count", state.points.length);
  fields.set("points", state.points.map(([x1, x2, y]) => `${x1}_${x2}_${y > 0 ? "p" : "n"}`).join("*"));
  return fields.toString();
}

// Null if the link is damaged.
function stateFrom(fields) {
  const [columns, classes] = [fields.getAll("columns"), fields.getAll("classes")];
  const state = fields.has("count")
    ? { points: pointsFrom(fields), names: columns.length === 2 && classes.length === 2 ? { columns, classes } : null }
    : { ...FIRST_STATE };
  for (const name in CHOICES) state[name] = fields.has(name) ? choiceNamed(name, fields.get(name)) : DEFAULTS[name];
  return Object.values(state).includes(undefined) ? null : state;
}

function pointsFrom(fields) {
  const texts = fields.get("points")?.split("*").filter(Boolean) ?? [];
  if (String(texts.length) !== fields.get("count") || texts.length > data.limits.points) return undefined;
  const points = texts.map((text) => {
    const [, x1, x2, label] = text.match(/^([^_]+)_([^_]+)_([pn])$/) ?? [];
    return [Number(x1), Number(x2), label === "p" ? 1 : -1];
  });
  return points.flat().every(isCoordinate) ? points : undefined;
}

// The states that undo and redo move between.
class UndoStack {
  constructor(state) {
    this.states = [state];
    this.place = 0;
  }

  get state() { return this.states[this.place]; }

  canMove(by) { return this.place + by in this.states; }

  move(by) {
    if (this.canMove(by)) this.place += by;
  }

  push(state) {
    if (linkTo(state) !== linkTo(this.state)) this.states.splice(++this.place, Infinity, state);
  }
}
