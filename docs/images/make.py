"""Draw the pictures in this folder: python docs/images/make.py"""

from pathlib import Path

import plakit
from plakit.data.example import load_example

HERE = Path(__file__).parent

points = load_example()
model = plakit.train(points, "pla", trace=True)
plakit.plot_boundary(model, points, lines="widest", path=HERE / "boundary.png", dpi=110)
plakit.plot_update(model, points, path=HERE / "update.png", dpi=110)
plakit.plot_proof(model, points, path=HERE / "proof.png", dpi=110)
plakit.animate(model, points, path=HERE / "run.gif")

X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]  # from Li Hang's Statistical Learning Methods
plakit.plot_steps(plakit.Perceptron(trace=True).fit(X, y), X, y, path=HERE / "steps.png", dpi=90)
