// The points as a file, the command that repeats the run on it, and the page's address.

const FILE_NAME = "points.csv";
const IS_EMBEDDED = location.protocol === "about:"; // as in a notebook, where it has no address

const csvOf = (points) => ["x1,x2,y", ...points.map(([x1, x2, y]) => `${x1},${x2},${y}`), ""].join("\n");

// It names the columns' roles, so that `pla train` has nothing to guess about a few odd points.
function commandFor({ algorithm, order, seed, step, ties, budget }) {
  return [
    `pla train ${FILE_NAME}`,
    "--label y",
    "--features x1,x2",
    `--algorithm ${algorithm}`,
    `--order ${order}`,
    ...(RANDOM_ORDERS.includes(order) ? [`--seed ${seed}`] : []),
    `--eta ${step}`,
    `--ties ${ties}`,
    `--max-updates ${budget}`,
  ];
}

function connectSaving(editor) {
  find("#save").addEventListener("click", () => {
    const href = `data:text/csv,${encodeURIComponent(csvOf(editor.state.points))}`;
    Object.assign(html("a"), { href, download: FILE_NAME }).click();
  });
  find("#copy-link").hidden = IS_EMBEDDED;
  find("#copy-link").addEventListener("click", async () => {
    editor.commit();
    try {
      await navigator.clipboard.writeText(location.href);
      find("#saved").textContent = words.copied;
    } catch {
      find("#saved").textContent = words.copyByHand;
    }
  });
}

function showSaving(state, canTrain) {
  find("#saved").textContent = "";
  find("#save").disabled = !state.points.length;
  find("#command").hidden = !canTrain;
  find("#command code").replaceChildren(...commandFor(state).flatMap((part) => [html("span", "", part), " "]));
}

function keepInAddress(state, language) {
  const link = `#${linkTo(state, language)}`;
  if (!IS_EMBEDDED && link !== location.hash) history.replaceState(null, "", link);
}
