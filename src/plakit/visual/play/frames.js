// A run as frames: the start, each update, and the result. Each has its words and its picture.

const WEIGHT_NAMES = ["w₀", "w₁", "w₂"];

const labelText = (y) => (y > 0 ? "+1" : "−1");
const vectorText = (values) => `(${values.map((value) => number(value).replaceAll(",", "")).join(", ")})`;
const moveText = ({ step }) => `${step === 1 ? "" : `${step}·`}y·x`;

const frameCount = (run) => run.total + 2;

// The update whose weights a frame shows. The result of Pocket is what the pocket holds.
function updateAt(run, place) {
  return run.updates[place] ?? run.updates[run.updates.at(-1).pocket ?? run.total];
}

// What the board shows `share` of the way from one frame to another.
function frameToDraw(run, place, from, share) {
  const [start, end] = [from, place].map((each) => run.exactWeights(updateAt(run, each)));
  const settled = updateAt(run, share > 0.6 ? place : from);
  const frame = {
    w: start.map((value, j) => (share === 1 ? end[j] : value + (end[j] - value) * share)),
    isWrong: (k) => run.isWrong(settled, k),
  };
  const { point, pocket } = run.updates[place] ?? {};
  if (point === undefined) return frame;
  const [x1, x2, y] = run.points[point];
  const old = run.exactWeights(run.updates[place - 1]);
  return {
    ...frame,
    corrected: point,
    pocket: pocket !== undefined && run.exactWeights(run.updates[pocket]),
    update: { old, next: end, point: [x1, x2], look: lookOf(y), move: moveText(run.settings) },
  };
}

function frameWords(run, verdict, place) {
  const update = updateAt(run, place);
  const errors = run.errors(update);
  const wrong = words.wrong(errors, run.points.length);
  if (place > run.total) return { title: words.result, errors: wrong, working: resultWorking(run, verdict) };
  const { pocket, roundedPoint } = update;
  const working = place ? updateWorking(run, place) : startWorking(run.settings);
  // If rounding let a point pass, that is told here. If it caused an update, it is told there.
  if (roundedPoint !== undefined && !run.isWrong(update, roundedPoint)) {
    working.push({ say: words.rounding(roundedPoint + 1) });
  }
  return {
    title: place ? words.update(place, run.total) : words.start,
    errors: pocket === undefined ? wrong : words.liveAndPocket(errors, run.errors(run.updates[pocket])),
    working,
  };
}

function startWorking(settings) {
  return [
    { say: words.startRule },
    { lines: [words.mistakeRule[settings.ties]] },
    { say: words.thenRule },
    { lines: [`w ← w + ${moveText(settings)}`] },
    ...(settings.algorithm === "pocket" ? [{ say: words.pocketRule }] : []),
  ];
}

function updateWorking(run, t) {
  const [before, after] = [run.updates[t - 1], run.updates[t]];
  const { point: k, pass, pocket } = after;
  const [x1, x2, y] = run.points[k];
  const x = [1, x1, x2];
  const [old, next] = [before, after].map((update) => run.exactWeights(update));
  const score = run.exactScore(before, k);
  let why = score ? words.wrongSide : words.onTheLine[run.settings.ties];
  if (!run.isMistake(y * score, k)) why = words.rounding(k + 1);
  const outcome = [words.nowScores(number(run.exactScore(after, k)), run.isWrong(after, k))];
  if (pocket !== undefined) outcome.push(pocket === t ? words.intoPocket : words.pocketKeeps(pocket));
  return [
    { say: words.reaches(pass, k + 1, vectorText(x), labelText(y)) },
    { score: { name: words.score, terms: old.map((w, j) => [w, x[j]]), total: score }, lines: [why] },
    {
      head: [words.oldW, `+ ${moveText(run.settings)}`, `= ${words.newW}`],
      rows: WEIGHT_NAMES.map((name, j) => [name, old[j], run.settings.step * y * x[j], next[j]]),
    },
    { say: outcome.join(" ") },
  ];
}

function resultWorking(run, verdict) {
  const { pocket } = run.updates.at(-1);
  const result = updateAt(run, run.total + 1);
  const sentences = [run.converged ? words.converged(run.total, run.passes) : words.stopped(run.total)];
  if (pocket !== undefined) sentences.push(words.pocketKeeps(pocket));
  if (run.errors(result) && verdict.isSeparable) sentences.push(words.raiseBudget);
  if (run.errors(result) && !verdict.isSeparable && pocket === undefined) sentences.push(words.tryPocket);
  const [w0, w1, w2] = run.exactWeights(result);
  const term = (w, name) => `${w < 0 ? "−" : "+"} ${number(Math.abs(w))}·${name}`;
  const onTheLine = run.converged && result.roundedPoint !== undefined;
  return [
    { say: sentences.join(" ") },
    { lines: [`w = ${vectorText([w0, w1, w2])}`, `${words.score} = ${number(w0)} ${term(w1, "x₁")} ${term(w2, "x₂")}`] },
    { say: onTheLine ? words.rounding(result.roundedPoint + 1) : words.watch },
  ];
}
