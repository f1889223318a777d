// The keys that edit the points. They act on the chosen point, or else at the cursor.

const DIRECTIONS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, 1], arrowdown: [0, -1] };

function followKeys(holder, editor) {
  holder.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = boardAction(editor, event.key.toLowerCase(), event.shiftKey ? 10 : 1);
    if (!action) return;
    event.preventDefault();
    action();
    announce(editor);
  });
  // A held arrow key is one move, and so one step for undo.
  holder.addEventListener("keyup", () => editor.commit());
  holder.addEventListener("blur", () => editor.commit());

  document.addEventListener("keydown", (event) => {
    const by = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
    if (!by || !(event.ctrlKey || event.metaKey) || event.target.matches("[type=number]")) return;
    event.preventDefault();
    editor.travel(by);
  });
}

function boardAction(editor, key, stride) {
  const { chosen, cursor, view, state: { points } } = editor;
  const hasChosen = chosen !== null;
  if (key in DIRECTIONS) {
    const steps = DIRECTIONS[key].map((step) => step * stride);
    const from = hasChosen ? points[chosen] : cursor;
    // The other coordinate stays as it is, even if it is off the grid.
    const place = view.snapped(view.shares(from), steps).map((value, j) => (steps[j] ? value : from[j]));
    return () => (hasChosen ? editor.move(place) : editor.moveCursor(place));
  }
  const turn = (to) => points.length && editor.choose((to + points.length) % points.length);
  const enter = () => {
    const there = points.findLastIndex(([x1, x2]) => x1 === cursor[0] && x2 === cursor[1]);
    if (hasChosen) editor.choose(null);
    else if (there >= 0) editor.choose(there);
    else editor.add(cursor);
  };
  const remove = () => hasChosen && editor.remove();
  return {
    "enter": enter,
    " ": enter,
    "n": () => turn((chosen ?? -1) + 1),
    "p": () => turn((chosen ?? 0) - 1),
    "escape": () => editor.choose(null),
    "r": () => (hasChosen ? editor.relabel() : editor.setLabel(-editor.label)),
    "delete": remove,
    "backspace": remove,
  }[key];
}

// Tells a screen reader where the cursor or the chosen point is.
function announce({ chosen, cursor, label, state: { points } }) {
  const [x1, x2, y] = points[chosen] ?? [...cursor, label];
  const subject = chosen === null ? words.add : words.point(chosen + 1);
  find("#announcer").textContent = `${subject}: ${vectorText([x1, x2])}, y = ${labelText(y)}`;
}
