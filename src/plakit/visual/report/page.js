// Brings each chapter to life, and sends the keys to the one in view.

const data = JSON.parse(document.getElementById("data").textContent);
const articles = [...document.querySelectorAll("article")];
const tabs = [...document.querySelectorAll("nav button")];
const players = [];
let player;

function startChapter(article, chapter) {
  const charts = [...article.querySelectorAll(".chart")]
    .map((holder) => new Chart(holder, chapter[holder.dataset.name]));
  if (chapter.still) new Scene(article.querySelector(".still"), chapter.still);
  const follow = (update) => charts.forEach((chart) => chart.follow(update));
  return new Player(article.querySelector(".player"), chapter.player, follow);
}

function openChapter(chosen) {
  player?.stop();
  articles.forEach((article, k) => { article.hidden = k !== chosen; });
  tabs.forEach((tab, k) => tab.setAttribute("aria-pressed", k === chosen));
  player = players[chosen] ??= startChapter(articles[chosen], data.chapters[chosen]);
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

if (data.overview) new Scene(document.querySelector("#overview .still"), data.overview);
tabs.forEach((tab, k) => tab.addEventListener("click", () => openChapter(k)));
openChapter(0);
