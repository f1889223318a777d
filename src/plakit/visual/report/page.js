// Starts each run's pictures when it is first opened, and sends the keys to the one in view.

const data = JSON.parse(document.getElementById("data").textContent);
const articles = [...document.querySelectorAll("article")];
const tabs = [...document.querySelectorAll("nav button")];
const players = [];
let player;

function startRun(article, run) {
  const charts = [...article.querySelectorAll(".chart")]
    .map((holder) => new ChartView(holder, run[holder.dataset.name]));
  if (run.still) new SceneView(article.querySelector(".still"), run.still);
  const follow = (update) => charts.forEach((chart) => chart.follow(update));
  return new Player(article.querySelector(".player"), run.player, follow);
}

function openRun(chosen) {
  player?.stop();
  articles.forEach((article, k) => { article.hidden = k !== chosen; });
  tabs.forEach((tab, k) => tab.setAttribute("aria-pressed", k === chosen));
  player = players[chosen] ??= startRun(articles[chosen], data.runs[chosen]);
}

const KEYS = { ArrowLeft: "back", ArrowRight: "next" };

document.addEventListener("keydown", (event) => {
  // The slider, and a table that scrolls sideways, have their own use for the arrows.
  const { target } = event;
  const taken = target.matches("input") || (target.matches(".table") && target.scrollWidth > target.clientWidth);
  if (!KEYS[event.key] || taken || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  player[KEYS[event.key]](event.repeat);
});

if (data.overview) new SceneView(document.querySelector("#overview .still"), data.overview);
tabs.forEach((tab, k) => tab.addEventListener("click", () => openRun(k)));
openRun(0);
