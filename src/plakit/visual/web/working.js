// The working of a step. Each item is one of:
//   { say: text }
//   { lines: [text] }                                    formulas, in a box
//   { score: { name, terms: [[w, x]], total }, lines }   a score written out, above those lines
//   { head: [text], rows: [[name, old, change, new]] }   a move of the weights

function workingItem({ say, score, lines, head, rows }) {
  if (say) return html("p", "", say);
  if (rows) return movesTable(head, rows);
  const all = score ? [scoreLine(score), ...lines] : lines;
  return html("div", "sum", ...all.map((line) => html("div", "", line)));
}

function scoreLine({ name, terms, total }) {
  const sum = confirmableSum(terms, total);
  const factor = (text) => (text.startsWith("−") ? `(${text})` : text);
  const products = sum.terms.map((factors) => factors.map(factor).join("×"));
  return `${name} = ${products.join(" + ")} ${sum.isExact ? "=" : "≈"}\u00a0${sum.total}`;
}

function movesTable(head, rows) {
  const heading = html("tr", "", ...["", ...head].map((text) => html("th", "", text)));
  const body = rows.map(([name, old, change, result]) => {
    const { terms, total } = confirmableSum([[old], [change]], result);
    return html("tr", "", html("th", "", name), ...[...terms.flat(), total].map((text) => html("td", "", text)));
  });
  return html("div", "table", html("table", "", html("thead", "", heading), html("tbody", "", ...body)));
}

function showWorking(holder, { title, errors, working }) {
  holder.replaceChildren(html("h3", "", title), html("p", "errors", errors), ...working.map(workingItem));
  // Long numbers get smaller type, so that the new weights are never cut off.
  for (const table of holder.querySelectorAll(".table")) {
    const fit = table.clientWidth / table.scrollWidth;
    if (fit < 1) table.style.fontSize = `${Math.max(0.6, 0.97 * fit)}em`;
  }
}
