// Joins the parts. A change asks for one redrawing, and a change of the state for a new run too.

let chosenLanguage = null; // until the user or a link names one, the browser's is used
let shown = {}; // the state on the page, with its verdict and run
let frame = null; // what the board shows of that run
let request = null;

const board = new Board(find("#board"));
const editor = new Editor(FIRST_STATE, askForRedraw, () => {
  keepInAddress(editor.state, chosenLanguage);
  askForRedraw();
});
const controls = new Controls(
  find(".working"),
  (place) => frameWords(shown.run, shown.verdict, place),
  (place, from, share) => {
    frame = shown.run && frameToDraw(shown.run, place, from, share);
    showBoard();
  },
);

const boardOptions = () => ({ arrows: find("#show-arrows").checked, widest: find("#show-widest").checked });

// A drag can send many changes between two frames of the screen, and only the last one matters.
function askForRedraw() {
  request ??= requestAnimationFrame(redraw);
}

function analyse(state) {
  const { points } = state;
  if (new Set(points.map(([, , y]) => y)).size < 2) return { state, verdict: null, run: null };
  const exact = signedVectors(points);
  return { state, verdict: decide(points, exact), run: new Run(points, exact, state) };
}

function redraw() {
  request = null;
  const isNew = shown.state !== editor.state;
  if (isNew) shown = analyse(editor.state);
  const { state, verdict, run } = shown;
  showTools(editor);
  showSettings(state);
  showSaving(state, Boolean(run));
  showLegend(state, verdict, boardOptions());
  showVerdict(state.points, verdict, run);
  find(".working").hidden = controls.element.inert = !run;
  if (run && isNew) return controls.open(frameCount(run));
  if (!run) {
    controls.stop();
    frame = null;
  }
  showBoard();
}

function showBoard() {
  const { view, chosen, cursor } = editor;
  const { state: { points, names }, verdict } = shown;
  const columns = names?.columns ?? ["x₁", "x₂"];
  board.show({ view, points, columns, verdict, frame, chosen, cursor, options: boardOptions() });
}

function setLanguage(language) {
  chosenLanguage = Object.hasOwn(LANGUAGES, language) ? language : null;
  useLanguage(chosenLanguage ?? BROWSER_LANGUAGE);
  controls.setWords(words.controls);
}

function followLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const state = stateFrom(fields);
  setLanguage(fields.get("language"));
  if (!state) editor.warn(words.badLink);
  else if (location.hash) editor.load(state);
}

find("#legend").before(controls.element);
connectTools(editor);
connectSettings(editor);
connectSaving(editor);
followPointer(find("#board"), board, editor);
followKeys(find("#board"), editor);
findAll(".switch input").forEach((box) => box.addEventListener("change", askForRedraw));
find("#language").addEventListener("click", () => {
  setLanguage(words === ENGLISH ? "zh" : "en");
  if (shown.run) controls.jump(controls.place);
  editor.commit();
});
document.addEventListener("keydown", (event) => shown.run && controls.takeKey(event));
addEventListener("hashchange", followLink);
layOutWhenPrinted();
followLink();
editor.stack = new UndoStack(editor.state); // opening a link is not a step to undo
redraw();
