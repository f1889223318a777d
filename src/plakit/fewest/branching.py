"""One branch-and-bound search, which shows that no plane costs less than a target.

It goes in waves. In each, the open boxes or nodes are dealt to workers that do a fixed amount of
work. So nothing depends on the number of threads or on their speed. Every worker goes depth first,
which keeps the number of open ones small.
"""

import math

import numpy as np

from plakit.fewest.groups import NO_GROUP, Prover, close_by_groups
from plakit.fewest.instance import Instance
from plakit.loops import boxes, witness_search
from plakit.loops.boxes import CENTRE, FEW_OPEN, LEAST_REACH, REACH, ROUNDING, BoxStack
from plakit.loops.simplex import ProofRows, new_simplex
from plakit.loops.witness_search import FREE, WRONG, NodeStack
from plakit.support.threads import checkpoint, map_threads

MOST_WORKERS = 64
LEAST_SLICE = 2_000_000  # a worker's work in one wave: a millisecond, to be worth a thread
MOST_SLICE = 10_000_000  # so that a wave on one core answers Ctrl-C in half a second
NODE_WORK = 500_000_000  # likewise, for a single node of very many rows
FIRST_WAVE = 4000  # waves grow from this, so that a tiny search is over before it is compiled
LONG_WAVE = 16_000_000  # past this they grow slowly, as workers share planes only between waves
DEPTH_ROOM = 64  # how much deeper a worker can go in one wave


class Branching:
    """Starts from boxes that cover all of weight space, or from one node with every row free.

    `target` falls if a better plane is found. With `log_room`, there is one worker, and what it
    does is logged in the order of the tree.
    """

    def __init__(
        self,
        instance: Instance,
        target: int,
        by_boxes: bool,
        prove: Prover,
        n_jobs: int | None,
        log_room: int = 0,
    ) -> None:
        assert instance.rows.data
        self._instance, self._data = instance, instance.rows.data
        self._prove, self._n_jobs = prove, n_jobs
        self.target, self.by_boxes, self.work = target, by_boxes, 0
        self._loop_work = 0  # the part of the work that the loops did
        self._slack = self._data.noise + ROUNDING
        n, d = self._data.rows.shape
        # Scale is free, so the faces of a cube stand for all weights.
        faces = [(side * axis, 1 - axis, axis) for axis in np.eye(d * by_boxes) for side in (1, -1)]
        self._boxes = np.array(faces[::-1]).reshape(-1, 3, d)
        self._nodes = np.full((int(not by_boxes), n), FREE, np.int8)
        self._log_room, self.logged = log_room, 0
        self.box_log: list[np.ndarray] = []
        self.node_log: list[np.ndarray] = []
        # For each stuck box: its free rows, or its group, or None if it was halved later.
        self.stuck_log: list[list[int] | int | None] = []

    @property
    def finished(self) -> bool:
        return not (len(self._boxes) or len(self._nodes))

    def wave(self, allowed: float, patience: float = math.inf) -> int:
        """Go on, and return the work done. It stops near `allowed`, or at `patience` in all."""
        checkpoint()
        self.target = min(self.target, self._instance.cost)
        left = max(1, min(allowed, patience - self.work))
        # With more weights even the easiest search is longer, so the first wave is too.
        growing = max(FIRST_WAVE, self._data.rows.shape[1] ** 5, self._loop_work)
        work = int(min(growing, max(LONG_WAVE, self._loop_work / 8), left))
        done = self._node_wave(work, left) if len(self._nodes) else self._box_wave(work, allowed)
        self.target = min(self.target, self._instance.cost)
        self.work += int(done)
        return done

    def _dealt(
        self, items: np.ndarray, depths: np.ndarray, work: int
    ) -> tuple[list[np.ndarray], int]:
        """A stack for each worker, with the deepest on top; and the work for each."""
        count = 1 if self._log_room else min(max(1, work // LEAST_SLICE), len(items), MOST_WORKERS)
        if not self._log_room:
            items = items[np.argsort(depths, kind="stable")]
        return [items[k::count] for k in range(count)], min(work // count, MOST_SLICE)

    def _box_wave(self, work: int, allowed: float) -> int:
        data, reaches = self._data, self._boxes[:, REACH]
        stacks, work = self._dealt(self._boxes, -np.frexp(reaches)[1].sum(axis=1), work)
        search = boxes.search_boxes.sized(work + data.rows.size)

        def run(given: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, int, int]:
            stack, log = _box_stack(given, data), np.empty(self._log_room, np.int32)
            size, stuck, target, done, logged = search(
                stack, self._slack, len(given), self.target, work, log
            )
            self._keep(self.box_log, log, logged)
            better = stack.better[: int(target < self.target)]
            return stack.boxes[:size], stack.stuck[:stuck], better, target, done

        results = map_threads(run, stacks, self._n_jobs)
        left, stuck, better, targets, done = zip(*results, strict=True)
        self.target = int(min(targets))
        for box in np.concatenate(better):
            self._instance.offer(self._states(box[None] * [[1], [0], [0]])[0])
        self._boxes, self._loop_work = np.concatenate(left), self._loop_work + sum(done)
        return sum(done) + self._unstick(np.concatenate(stuck), allowed)

    def _unstick(self, stuck: np.ndarray, allowed: float) -> int:
        """Close each of these boxes by a group, make it a node, or halve it further."""
        if not len(stuck):
            return 0
        states, reaches, d = self._states(stuck), stuck[:, REACH], stuck.shape[2]
        few = np.count_nonzero(states == FREE, axis=1) <= FEW_OPEN * d
        allowed = 0 if self._log_room else allowed  # the search that is logged made its groups
        closing, done = close_by_groups(self._instance, states, self.target, self._prove, allowed)
        tiny = ((reaches > 0) & (reaches < LEAST_REACH)).any(axis=1)
        as_node = (closing == NO_GROUP) & (few | tiny)
        self._boxes = np.concatenate([stuck[(closing == NO_GROUP) & ~as_node][::-1], self._boxes])
        self._nodes = states[as_node][::-1]
        for k in range(len(states) if self._log_room else 0):
            group = None if closing[k] == NO_GROUP else int(closing[k])
            self.stuck_log.append(
                np.flatnonzero(states[k] == FREE).tolist() if as_node[k] else group
            )
        return done + states.size * d

    def _states(self, some: np.ndarray) -> np.ndarray:
        """Each box as a node. With less slack than the loop has, it decides no fewer rows."""
        scores = some[:, CENTRE] @ self._data.columns
        spreads = some[:, REACH] @ np.abs(self._data.columns) + (self._slack - ROUNDING / 2)
        return (np.sign(scores) * (np.abs(scores) > spreads)).astype(np.int8)

    def _node_wave(self, work: int, allowed: float) -> int:
        data, (n, d) = self._data, self._data.rows.shape
        work = min(work, len(self._nodes) * 20 * n * d * d)  # a few nodes may soon be done
        stacks, work = self._dealt(self._nodes, np.count_nonzero(self._nodes, axis=1), work)
        search = witness_search.search_witnesses.sized(work + d * n * d)
        node_work = int(min(NODE_WORK, allowed) / len(stacks))

        def run(given: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
            stack, log = _node_stack(given, d), np.empty(self._log_room, np.int32)
            size, unsettled, done, logged = search(
                data, new_simplex(data), stack, len(given), self.target, work, node_work, log
            )
            self._keep(self.node_log, log, logged)
            return stack.nodes[: size - unsettled], stack.nodes[size - unsettled : size], done

        left, unsettled, done = zip(*map_threads(run, stacks, self._n_jobs), strict=True)
        self._nodes, spent = np.concatenate(left), sum(done)
        self._loop_work += spent
        for node in sorted(np.concatenate(unsettled), key=lambda it: data.costs @ (it == WRONG)):
            witness, work = self._instance.settle(node)
            spent += work
            if witness is not None:
                self._branch(node, witness)
        return spent

    def _branch(self, node: np.ndarray, witness: np.ndarray) -> None:
        self._keep(self.node_log, np.append(witness, witness_search.BRANCHED), len(witness) + 1)
        children = np.tile(node, (len(witness) + 1, 1))
        count = witness_search.branch(children, 0, np.append(len(witness), witness))
        self._nodes = np.concatenate([self._nodes, children[:count]])

    def _keep(self, logs: list[np.ndarray], log: np.ndarray, length: int) -> None:
        if self._log_room:
            logs.append(log[:length].copy())
            self.logged += length


def _box_stack(given: np.ndarray, data: ProofRows) -> BoxStack:
    n, d = data.rows.shape
    room = len(given) + d * (boxes.MOST_HALVINGS + 1) + 1
    stack = BoxStack(
        boxes=np.empty((room, 3, d)),
        facts=np.zeros(room, boxes.FACTS),
        columns=np.empty((d, 4 * n)),
        costs=np.empty(4 * n, np.int64),
        lows=np.empty(DEPTH_ROOM * n),
        highs=np.empty(DEPTH_ROOM * n),
        picked=np.empty(n, np.uint32),
        stuck=np.empty((1 + 300_000 // (n + 1000), 3, d)),  # each becomes a state of n rows
        better=np.empty((1, 3, d)),
    )
    stack.boxes[: len(given)] = given
    stack.columns[:, :n], stack.costs[:n] = data.columns, data.costs
    return stack


def _node_stack(given: np.ndarray, d: int) -> NodeStack:
    count, n = given.shape
    nodes = np.empty((count + DEPTH_ROOM * (d + 1), n), np.int8)
    nodes[:count] = given
    pool = np.zeros((witness_search.POOL, d + 2), np.int64)
    return NodeStack(nodes, np.empty(n, np.int64), pool, np.zeros(pool.shape), pool[0].copy())
