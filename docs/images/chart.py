"""Draw the first table of docs/benchmarks.md as a chart: python docs/images/chart.py"""

from itertools import dropwhile, takewhile
from pathlib import Path

from matplotlib.figure import Figure

HERE = Path(__file__).parent

lines = (HERE.parent / "benchmarks.md").read_text(encoding="utf-8").splitlines()
table = takewhile(bool, dropwhile(lambda line: not line.startswith("|"), lines))
rows = [[cell.strip().replace("`", "") for cell in line.split("|")[1:-1]] for line in table][2:]
ratios = [float(ratio.replace(",", "")) for *_, ratio in rows]

figure = Figure(figsize=(9, 0.33 * len(rows) + 0.9), layout="constrained")
ax = figure.subplots()
bars = ax.barh(
    [f"{job} ({peer})" for job, peer, _ in rows],
    [ratio - 1 for ratio in ratios],
    left=1,
    color=["#0072b2" if ratio >= 1 else "#d55e00" for ratio in ratios],
)
ax.bar_label(bars, [ratio for *_, ratio in rows], padding=3)
ax.axvline(1, color="black", linewidth=1)
ax.set(xscale="log", xlim=(min(ratios) / 2, max(ratios) * 2), ylim=(len(rows) - 0.4, -0.6))
ax.set_xlabel("times as fast as the program in brackets")
ax.xaxis.set_major_formatter("{x:g}")
ax.spines[["top", "right", "left"]].set_visible(False)
ax.tick_params(left=False)
figure.savefig(HERE / "benchmarks.png", dpi=100)
