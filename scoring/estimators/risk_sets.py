"""Risk sets of the subdistribution hazard (Fine and Gray, JASA 1999;94:496).

A row is at risk with weight 1 up to its own time T. After a competing event it stays at risk with
weight G(t−)/G(T−), where G is the Kaplan-Meier curve of censoring. Ties follow Breslow. Every sum
here is a cumulative one, so it costs O(rows) however many deaths there are.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from scoring.estimators.design import Flags, Floats, Ints, as_vector, weighted_gram
from scoring.estimators.errors import NoEventsError
from scoring.estimators.newton import Derivatives


class Status(IntEnum):
    """How a row's follow-up ended."""

    CENSORED = 0
    DIED = 1
    COMPETING = 2


@dataclass(frozen=True)
class Likelihood:
    """The log pseudo-likelihood at one linear predictor, and the sums behind it."""

    value: float
    relative_hazard: Floats  # exp(predictor − shift), per row
    at_risk: Floats  # its weighted sum, per death time
    shift: float


def sum_from(values: Floats) -> Floats:
    """Sum each entry with all later ones, along the first axis."""
    return np.cumsum(values[::-1], axis=0)[::-1]


class RiskSets:
    """Who is at risk, with what weight, at each distinct time of death."""

    def __init__(self, time: ArrayLike, status: ArrayLike) -> None:
        times = as_vector(time, "times")
        self.status = as_vector(status, "statuses", len(times))
        if np.any(times < 0) or not np.isin(self.status, list(Status)).all():
            raise ValueError(
                "Times must not be negative, and each status must be 0 (censored), 1 (died) or "
                "2 (competing event)."
            )
        self.died = (self.status == Status.DIED).astype(np.float64)
        if not self.died.any():
            raise NoEventsError(
                f"There are no deaths among {len(times)} rows, so no hazard can be estimated. "
                "Use a longer period or a wider population."
            )
        distinct, self._slot = np.unique(times, return_inverse=True)
        self._followed = sum_from(np.bincount(self._slot).astype(np.float64))
        self._censoring = self._per_slot(self.status == Status.CENSORED) / self._followed
        uncensored = np.append(1.0, np.cumprod(1 - self._censoring)[:-1])  # G(t−)
        deaths = self._per_slot(self.died)
        self._death_slots = np.flatnonzero(deaths)
        self.death_times, self.deaths = distinct[self._death_slots], deaths[self._death_slots]
        self._uncensored = uncensored[self._death_slots]

        competing = self.status == Status.COMPETING
        self._carried = competing / uncensored[self._slot]
        passed = np.searchsorted(self.death_times, times, side="right")
        self._last_followed = passed - 1
        self._until = self._place(passed > 0, passed - 1, np.ones(len(times)))
        self._after = self._place(competing & (passed < len(self.deaths)), passed, self._carried)
        self._until_by_row, self._after_by_row = self._until.T, self._after.T

    def likelihood(self, predictor: Floats) -> Likelihood:
        """Evaluate the likelihood. It is not finite if a whole risk set underflows."""
        shift = float(predictor.max())
        hazard = np.exp(predictor - shift)
        at_risk = self.totals(hazard)
        with np.errstate(divide="ignore"):
            value = self.died @ predictor - self.deaths @ (np.log(at_risk) + shift)
        return Likelihood(float(value) if np.isfinite(value) else -np.inf, hazard, at_risk, shift)

    def totals(self, per_row: Floats) -> Floats:
        """Return the weighted sum over each death time's risk set."""
        return sum_from(self._until @ per_row) + self._uncensored * np.cumsum(self._after @ per_row)

    def exposure(self, per_time: Floats, *, squared_weights: bool = False) -> Floats:
        """Return each row's weighted sum over the death times at which it is at risk."""
        if squared_weights:
            later = self._carried * (self._after_by_row @ sum_from(self._uncensored**2 * per_time))
        else:
            later = self._after_by_row @ sum_from(self._uncensored * per_time)
        return self._until_by_row @ np.cumsum(per_time) + later

    def expected_deaths(self, at: Likelihood) -> Floats:
        """Return each row's expected deaths. Its score is `died` minus this."""
        return at.relative_hazard * self.exposure(self.deaths / at.at_risk)

    def row_information(self, at: Likelihood, expected: Floats) -> Floats:
        """Return the diagonal of the information about the rows' linear predictors."""
        own = self.exposure(self.deaths / at.at_risk**2, squared_weights=True)
        return np.maximum(expected - at.relative_hazard**2 * own, 0.0)

    def derivatives(self, values: Floats, predictor: Floats) -> Derivatives:
        """Return the likelihood, and the score and information for `values` (columns, rows)."""
        at = self.likelihood(predictor)
        expected = self.expected_deaths(at)
        means = np.array([self.mean_at_risk(at, column) for column in values])
        information = weighted_gram(values, expected) - weighted_gram(means, self.deaths)
        return np.asarray(at.value), values @ (self.died - expected), information

    def mean_at_risk(self, at: Likelihood, column: Floats) -> Floats:
        """Return a column's hazard-weighted mean in each risk set."""
        return self.totals(at.relative_hazard * column) / at.at_risk

    def influence(self, at: Likelihood, column: Floats) -> Floats:
        """Return each row's part in a column's score: η + ψ in Fine and Gray's variance.

        ψ is the part that acts through the estimate of G.
        """
        mean, steps = self.mean_at_risk(at, column), self.deaths / at.at_risk
        observed = self.died * (column - mean[self._last_followed])
        expected = column * self.exposure(steps) - self.exposure(steps * mean)

        def carried_before(per_row: Floats) -> Floats:
            sums = self._per_slot(self._carried * at.relative_hazard * per_row)
            return np.cumsum(sums) - sums

        def hazard_from(per_time: Floats) -> Floats:
            weighted = self._uncensored * steps * per_time
            per_slot = np.zeros(len(self._followed))
            per_slot[self._death_slots] = weighted
            return sum_from(per_slot)

        effect = carried_before(column) * hazard_from(np.ones_like(mean))
        effect -= carried_before(np.ones_like(column)) * hazard_from(mean)
        effect /= self._followed
        through_censoring = (self.status == Status.CENSORED) * effect[self._slot]
        through_censoring -= np.cumsum(effect * self._censoring)[self._slot]
        return observed - at.relative_hazard * expected + through_censoring

    def _per_slot(self, per_row: Floats | Flags) -> Floats:
        return np.bincount(self._slot, weights=per_row).astype(np.float64, copy=False)

    def _place(self, rows: Flags, death_time: Ints, weight: Floats) -> csc_array:
        """Return a (death times, rows) matrix with one weight for each of the chosen rows."""
        entries = (weight[rows], (death_time[rows], np.flatnonzero(rows)))
        return csc_array(entries, shape=(len(self.deaths), len(rows)))
