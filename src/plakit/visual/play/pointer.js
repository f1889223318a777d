// The mouse, the pen and the finger on the board.

// In pixels: how near a pointer must come to a point, and how far it may slip during a click.
const REACH = { mouse: 11, pen: 14, touch: 20 };
const SLIP = 4;

function followPointer(holder, board, editor) {
  let press = null;
  const pointUnder = (event) => board.pointNear(event, REACH[event.pointerType] ?? REACH.mouse);

  holder.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    find("#chosen input:focus")?.blur(); // what was typed belongs to the point chosen so far
    press = { start: event, point: pointUnder(event), hasMoved: false };
    holder.setPointerCapture(event.pointerId);
    if (press.point !== null) editor.choose(press.point);
  });

  // A finger on a point drags it. Anywhere else it scrolls the page, as usual.
  holder.addEventListener("touchstart", (event) => {
    if (press && press.point !== null) event.preventDefault();
  }, { passive: false });

  holder.addEventListener("pointermove", (event) => {
    if (!event.isPrimary) return;
    if (!press) return holder.classList.toggle("over-point", pointUnder(event) !== null);
    const { start, point } = press;
    press.hasMoved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLIP;
    if (press.hasMoved && point !== null && point === editor.chosen) {
      editor.move(editor.view.snapped(board.sharesAt(event)));
    }
  });

  const release = (event) => {
    if (!press || !event.isPrimary) return;
    const shares = board.sharesAt(press.start);
    const isClick = event.type === "pointerup" && !press.hasMoved;
    if (press.point !== null) editor.commit();
    else if (isClick && shares.every((share) => share >= 0 && share <= 1)) {
      editor.add(editor.view.snapped(shares), event.shiftKey ? -editor.label : editor.label);
    }
    press = null;
  };
  holder.addEventListener("pointerup", release);
  holder.addEventListener("pointercancel", release);

  // The right button relabels a point, or adds one of the other class.
  holder.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (event.button !== 2 || press) return; // a long touch, or the menu key
    editor.choose(pointUnder(event));
    if (editor.chosen !== null) editor.relabel();
    else editor.add(editor.view.snapped(board.sharesAt(event)), -editor.label);
  });
}
