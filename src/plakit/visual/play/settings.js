// The buttons and fields around the board. `connect...` runs once, and `show...` after each change.

const LABELS = [1, -1];

function button(action, ...children) {
  const element = html("button", "", ...children);
  element.addEventListener("click", action);
  return element;
}

function connectTools(editor) {
  for (const [name, preset] of Object.entries(PRESETS)) {
    find("#presets").appendChild(button(() => editor.load(preset))).dataset.preset = name;
  }
  find("#classes").append(...LABELS.map((y) =>
    button(() => editor.setLabel(y), swatch(classMark(lookOf(y), 7)), html("bdi"))));
  const actions = {
    "#undo": () => editor.travel(-1),
    "#redo": () => editor.travel(1),
    "#zoom-in": () => editor.zoom(2),
    "#zoom-out": () => editor.zoom(0.5),
    "#fit": () => editor.fitView(),
    "#relabel": () => editor.relabel(),
    "#delete": () => {
      editor.remove();
      find("#board").focus({ preventScroll: true }); // the button is about to be hidden
    },
  };
  for (const [selector, action] of Object.entries(actions)) find(selector).addEventListener("click", action);

  findAll("#chosen input").forEach((field, j) => field.addEventListener("change", () => {
    if (editor.chosen === null) return;
    const place = editor.state.points[editor.chosen].slice(0, 2).with(j, field.valueAsNumber);
    editor.move(place);
    editor.commit();
    if (!editor.warning && !editor.view.shows(place)) editor.fitView();
  }));
}

function showTools({ state: { points, names }, stack, label, chosen, warning }) {
  for (const each of findAll("#presets button")) each.textContent = words.presets[each.dataset.preset];
  findAll("#classes button").forEach((each, k) => {
    const [y, name] = [LABELS[k], names?.classes[1 - k]];
    each.ariaPressed = y === label;
    each.lastChild.textContent = !name || Number(name) === y ? labelText(y) : `${name} (${labelText(y)})`;
  });
  find("#undo").disabled = !stack.canMove(-1);
  find("#redo").disabled = !stack.canMove(1);
  Object.assign(find("#hint"), { textContent: warning || words.hint, hidden: chosen !== null && !warning });
  find("#hint").classList.toggle("warning", Boolean(warning));
  find("#chosen").hidden = chosen === null;
  if (chosen === null) return;
  find("#chosen strong").textContent = words.point(chosen + 1);
  // A field is filled only when its number changes, so that a redrawing does not disturb typing.
  findAll("#chosen input").forEach((field, j) => {
    const text = String(points[chosen][j]);
    if (warning || field.dataset.filled !== text) field.value = field.dataset.filled = text;
  });
}

function connectSettings(editor) {
  for (const name in CHOICES) {
    const values = typeof DEFAULTS[name] === "number" ? CHOICES[name].toSorted((a, b) => a - b) : CHOICES[name];
    const menu = html("select", "", ...values.map((value) => new Option("", value)));
    menu.name = name;
    menu.addEventListener("change", () => editor.commit({ [name]: choiceNamed(name, menu.value) }));
    find(".fields").append(html("label", "", html("span"), menu));
  }
}

function showSettings(state) {
  for (const menu of findAll(".fields select")) {
    menu.previousSibling.textContent = words.fields[menu.name];
    for (const option of menu.options) option.text = words.choices[option.value] ?? written(Number(option.value));
    menu.value = state[menu.name];
  }
  find("[name=seed]").parentNode.hidden = !RANDOM_ORDERS.includes(state.order);
}
