"""Draw the pictures in this folder: python docs/images/make.py"""

from pathlib import Path

from plakit import train
from plakit.data.example import load_example
from plakit.visual.figures.pictures import save_animation, save_picture

HERE = Path(__file__).parent

points = load_example()
model = train(points, "pla", trace=True)
save_picture(HERE / "boundary.png", "boundary", model, points)
save_picture(HERE / "proof.png", "proof", model, points)
save_animation(model, points, path=HERE / "run.gif")
