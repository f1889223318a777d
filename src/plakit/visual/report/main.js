// Starts each run's pictures when it is first opened, and sends the keys to the one in view.

const data = JSON.parse(find("#data").textContent);
const articles = findAll("article");
const tabs = findAll("nav button");
const started = []; // the controls of each run
let controls;

function startRun(article, run) {
  const charts = [...article.querySelectorAll(".chart")]
    .map((holder) => new ChartView(holder, run[holder.dataset.name]));
  if (run.still) new SceneView(article.querySelector(".still"), run.still);

  const { frames } = run.player;
  const lastUpdate = frames.findLast((frame) => frame.update !== null).update;
  const [left, working] = [html("div"), html("div", "working")];
  const scene = new SceneView(left, run.player);
  const describe = (place) => {
    charts.forEach((chart) => chart.follow(frames[place].update ?? lastUpdate));
    return frames[place];
  };
  const own = new Controls(working, describe, (place, from, share) => scene.show(frames[place], frames[from], share));
  left.append(own.element);
  article.querySelector(".player").append(left, working);
  own.open(frames.length);
  return own;
}

const controlsOf = (k) => started[k] ??= startRun(articles[k], data.runs[k]);

function openRun(chosen) {
  controls?.stop();
  articles.forEach((article, k) => article.classList.toggle("closed", k !== chosen));
  tabs.forEach((tab, k) => tab.setAttribute("aria-pressed", k === chosen));
  controls = controlsOf(chosen);
}

// Paper cannot be clicked, so it gets every run and all that is folded away, but for long lists.
layOutWhenPrinted(() => {
  articles.forEach((_, k) => controlsOf(k).stop());
  const folded = findAll("details:not([open], .long)");
  folded.forEach((details) => { details.open = true; });
  addEventListener("afterprint", () => folded.forEach((details) => { details.open = false; }), { once: true });
});

document.addEventListener("keydown", (event) => controls.takeKey(event));
if (data.overview) new SceneView(find("#overview .still"), data.overview);
tabs.forEach((tab, k) => tab.addEventListener("click", () => openRun(k)));
openRun(0);
