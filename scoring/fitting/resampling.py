"""Internal validation: the whole procedure, selection included, repeated on resampled patients."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from scoring.estimators.clusters import bootstrap_weights, cluster_codes
from scoring.estimators.design import Ints
from scoring.estimators.errors import FitError
from scoring.evaluation.summary import headline_measures
from scoring.fitting.cohort import Cohort
from scoring.fitting.options import StudyDesign
from scoring.fitting.procedure import Develop, FittedModel, Say
from scoring.specification import CrossValidation

# NumPy lets threads work at once on large arrays. Each holds copies of the design matrix.
_MAX_THREADS = 3
_MIN_ROWS_FOR_THREADS = 10_000
_Trial = tuple[dict[str, float], list[str]]


@dataclass(frozen=True)
class Resampled:
    """`measures` estimate how the procedure does on new patients like the development data's."""

    method: str
    measures: dict[str, float]
    resamples: int
    failed: int
    # The share of the resamples' models that had each term.
    selection: dict[str, float]


def _tapered(most: int, fewest: int, rows: int, full_up_to: int) -> int:
    """Return a number of resamples that falls as rows rise: their product sets the precision."""
    return max(fewest, min(most, ceil(most * full_up_to / rows)))


def eliminations(rows: int, design: StudyDesign) -> tuple[int, int]:
    """The day-4 model's bootstrap samples, for the release and within each fold."""
    if design.resamples:
        return design.resamples, design.resamples
    return (100, 40) if design.quick else (1000, _tapered(1000, 100, rows, 2000))


def resample(
    cohort: Cohort, develop: Develop, model: FittedModel, design: StudyDesign, say: Say
) -> Resampled:
    """Resample as the model's paper did."""
    rows = len(cohort)
    if plan := cohort.specification.fitting.cross_validation:
        repeats = design.repeats or (1 if design.quick else _tapered(10, 1, rows, 10_000))
        return _cross_validate(
            cohort, develop, plan, repeats if plan.is_repeated else 1, design.seed, say
        )
    samples = design.resamples or (20 if design.quick else _tapered(200, 40, rows, 10_000))
    return _correct_optimism(cohort, develop, model, samples, design.seed, say)


def folds_by_patient(patients: Ints, folds: int, repeats: int, seed: int) -> Iterator[np.ndarray]:
    """For each fold of each repeat, which rows are its test set."""
    codes, generator = cluster_codes(patients, len(patients)), np.random.default_rng(seed)
    for _ in range(repeats):
        fold_of_row = (generator.permutation(codes.max() + 1) % folds)[codes]
        yield from (fold_of_row == fold for fold in range(folds))


def _cross_validate(
    cohort: Cohort, develop: Develop, plan: CrossValidation, repeats: int, seed: int, say: Say
) -> Resampled:
    died, folds, average = cohort.died, plan.folds, plan.average

    def trial(is_test: np.ndarray) -> _Trial:
        model = develop(np.flatnonzero(~is_test))
        return headline_measures(died[is_test], model.risk[is_test]), list(model.terms)

    tests = list(folds_by_patient(cohort.patients, folds, repeats, seed))
    trials = _run(trial, tests, "cross-validation, fold", say)
    method = f"the {average} over {folds} folds by patient"
    if repeats > 1:
        method += f", repeated {repeats} times"
    return _summarise(method, trials, len(tests), average)


def _correct_optimism(
    cohort: Cohort, develop: Develop, model: FittedModel, samples: int, seed: int, say: Say
) -> Resampled:
    died, everyone = cohort.died, np.arange(len(cohort))
    apparent = pd.Series(headline_measures(died, model.risk))

    def trial(counts: np.ndarray) -> _Trial:
        rows = np.repeat(everyone, counts)
        refit = develop(rows)
        own = pd.Series(headline_measures(died[rows], refit.risk[rows]))
        optimism = own - pd.Series(headline_measures(died, refit.risk))
        return (apparent - optimism).to_dict(), list(refit.terms)

    weights = bootstrap_weights(len(cohort), samples, seed, cohort.patients)
    trials = _run(trial, [each.astype(np.uint8) for each in weights], "bootstrap sample", say)
    method = f"apparent performance less its optimism in {samples:,} bootstrap samples of patients"
    return _summarise(method, trials, samples, "mean")


def _run(
    trial: Callable[[np.ndarray], _Trial], draws: Sequence[np.ndarray], name: str, say: Say
) -> list[_Trial]:
    """The results of the trials that could be fitted, in order."""

    def attempt(draw: np.ndarray) -> _Trial | None:
        try:
            return trial(draw)
        except FitError:
            return None

    is_large = len(draws[0]) >= _MIN_ROWS_FOR_THREADS
    results = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS) if is_large else 1) as pool:
        for done, result in enumerate(pool.map(attempt, draws), start=1):
            say(f"{name} {done:,} of {len(draws):,}")
            results.append(result)
    return [result for result in results if result]


def _summarise(method: str, trials: list[_Trial], attempted: int, average: str) -> Resampled:
    figures = pd.DataFrame([measures for measures, _ in trials])
    # A figure that most resamples lack would describe only the lucky ones.
    figures = figures.loc[:, figures.count() > attempted / 2]
    chosen = Counter(name for _, names in trials for name in names)
    return Resampled(
        method,
        figures.agg(average).to_dict() if len(figures.columns) else {},
        attempted,
        attempted - len(trials),
        {name: count / len(trials) for name, count in chosen.items()},
    )
