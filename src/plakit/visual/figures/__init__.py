"""Pictures drawn with Matplotlib."""

from plakit.visual.figures.animation import Animation as Animation
from plakit.visual.figures.animation import animate as animate
from plakit.visual.figures.animation import save_animation as save_animation
from plakit.visual.figures.curves import plot_cost as plot_cost
from plakit.visual.figures.curves import plot_errors as plot_errors
from plakit.visual.figures.curves import plot_passes as plot_passes
from plakit.visual.figures.curves import plot_proof as plot_proof
from plakit.visual.figures.many_runs import plot_experiment as plot_experiment
from plakit.visual.figures.pictures import plot_boundary as plot_boundary
from plakit.visual.figures.pictures import plot_data as plot_data
from plakit.visual.figures.step_grid import plot_steps as plot_steps
from plakit.visual.figures.update import plot_update as plot_update
