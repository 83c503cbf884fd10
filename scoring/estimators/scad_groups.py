"""Orthonormal, possibly overlapping groups of columns, and the SCAD update of each.

A column in several groups has a copy in each. The copies exist only as columns of a small matrix
that maps the groups' coefficients to the design's, so no column of data is ever duplicated.
"""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from scoring.estimators.design import ALIASED_VARIANCE, Design, Flags, Floats, Ints
from scoring.estimators.errors import FitError


class Groups:
    """Groups with XᵀX/n = I. `basis @ b` gives the summed, standardised column coefficients."""

    def __init__(self, design: Design, groups: Sequence[Sequence[int]]) -> None:
        count, rows = design.values.shape
        if {j for group in groups for j in group} != set(range(count)):
            raise ValueError(f"The groups must cover columns 0 to {count - 1}, and no others.")
        correlation = design.values @ design.values.T / rows
        # Dropping constant columns can leave the same group twice; the first stands for both.
        varying = (tuple(sorted({j for j in group if not design.constant[j]})) for group in groups)
        blocks = []
        for columns in filter(None, dict.fromkeys(varying)):
            variance, axes = np.linalg.eigh(correlation[np.ix_(columns, columns)])
            spanned = variance > ALIASED_VARIANCE
            block = np.zeros((count, spanned.sum()))
            block[list(columns)] = axes[:, spanned] / np.sqrt(variance[spanned])
            blocks.append(block)
        if not blocks:
            raise FitError("Every predictor is constant, so there is nothing to select from.")
        self.basis = np.hstack(blocks)
        self.sizes = np.array([block.shape[1] for block in blocks])
        self._starts = np.cumsum(self.sizes) - self.sizes

    def norms(self, vector: Floats) -> Floats:
        """Return the length of each group's part of `vector`, over the root of its size."""
        return np.sqrt(np.add.reduceat(vector**2, self._starts) / self.sizes)

    def members(self, chosen: Flags) -> Ints:
        """Return the positions of the chosen groups' coefficients."""
        return np.flatnonzero(np.repeat(chosen, self.sizes))


def threshold(length: float, pull: float, knot: float, gamma: float) -> float:
    """Shrink a length by SCAD: by `pull` up to `knot`, and not at all beyond `gamma` knots."""
    if length <= pull + knot:
        return max(length - pull, 0.0)
    if length <= gamma * knot:
        return ((gamma - 1) * length - gamma * pull) / (gamma - 1 - pull / knot)
    return length


def cycle(
    start: Floats,
    score: Floats,
    information: Floats,
    curvature: Floats,
    sizes: Ints,
    *,
    penalty: float,
    gamma: float,
    rescale: bool,
    sweeps: int,
    precision: float,
) -> Floats:
    """Cycle through the groups on a quadratic model of the likelihood, touching no rows.

    `score` and `information` define the model at `start`; `curvature` holds each column's vⱼ.
    Sweeps end once one moves no coefficient by `precision`, or by a hundredth of the first's move.
    """
    # In terms of w = v·b, a group's update is the thresholding of z = score + w.
    scaled, score = start * curvature, score.copy()
    effects = information / curvature[:, None]
    plan = []
    for first, size in zip((np.cumsum(sizes) - sizes).tolist(), sizes.tolist(), strict=True):
        part, limit = slice(first, first + size), penalty * sqrt(size)
        knot = limit if rescale else limit * float(curvature[part].mean())
        # A group's columns move at once, which overshoots where the weights correlate them.
        # A shorter step cures that and has the same fixed points.
        damping = 1.0
        if size > 1:
            root = np.sqrt(curvature[part])
            overlap = np.linalg.eigvalsh(information[part, part] / np.outer(root, root))[-1]
            damping = 1 / max(1.0, float(overlap))
        plan.append((first, size, part, damping, limit * damping, knot, effects[part]))

    for sweep in range(sweeps):
        before = scaled.copy()
        for first, size, part, damping, pull, knot, effect in plan:
            if size == 1:  # Plain floats are several times faster than arrays of one.
                old = scaled.item(first)
                z = score.item(first) + old
                new = threshold(abs(z), pull, knot, gamma) * (1 if z > 0 else -1)
                if new != old:
                    scaled[first] = new
                    score -= (new - old) * effect[0]
            else:
                target = damping * score[part] + scaled[part]
                length = sqrt(target @ target)
                target *= threshold(length, pull, knot, gamma) / length if length else 0.0
                score -= (target - scaled[part]) @ effect
                scaled[part] = target
        moved = float(np.abs((scaled - before) / curvature).max())
        if sweep == 0:
            precision = max(precision, moved / 100)
        if moved <= precision:
            break
    return scaled / curvature
