"""A direct search for the hyperplane with the fewest training errors.

search      the way in
plans       the order of the steps, for data that fits one sample and for data that does not
record      the best plane so far
table       every pass over the full data: counts, and samples of the rows near a plane
frame       a sample in coordinates that are free of the columns' units
exhaustive  every corner of a small problem
smooth      a convex fit, then ever sharper likenesses of the count
scouts      random starts, for valleys that the convex fit is not in
anneal      a population of walkers on `loops.walk`
margin      the last move, to the widest margin
scales      for many classes, makes the planes' scores comparable
blas        one BLAS thread while a search runs
"""

from plakit.fewest.search import Found, fewest_errors

__all__ = ["Found", "fewest_errors"]
