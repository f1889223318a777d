"""A direct search for the hyperplane with the fewest training errors, and a proof of the minimum.

search        the way in
schedules     the order of the steps, for data that fits one sample and for data that does not
record        the best plane so far
passes        every pass over the full data: counts, and samples of the rows near a plane
frame         a sample in coordinates that are free of the columns' units
smooth        a convex fit, then losses ever closer to the count
restarts      random starts, for local minima far from the convex fit
anneal        simulated annealing on `loops.walk`
widening      the last move, to the widest margin
many_classes  the same search with a weight vector for each class
scales        for many classes, makes the planes' scores comparable
proof         a lower bound on the errors of any plane
ladder        its searches, for higher and higher targets
branching     one of those searches, on `loops.boxes` and `loops.witness_search`
exact_rows    the rows in whole numbers, and as floats with a bound on their errors
groups        the minimum of some rows alone, where halving does not help
instance      the rows of a proof, its bound and the best plane that it has met
tree_writer   a proof as a certificate holds it
blas          one BLAS thread while a search runs

Temperatures, numbers of steps, shares of work and other constants that give no reason of their own
were found by trial on the public files of `benchmarks.fewest_errors`. They affect how few errors
are found, and never whether the count is right.
"""

from plakit.fewest.search import Found, fewest_errors

__all__ = ["Found", "fewest_errors"]
