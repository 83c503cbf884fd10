"""A site's marts at one published run, and the columns of them that a study needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

import pandas as pd

from scoring.apply import columns_needed
from scoring.faults import Fault
from scoring.registry import MODELS
from scoring.release import Release
from scoring.specification import ADMISSIONS, LANDMARKS

_DESCRIBING = (
    "admission_id patient_id hospital admitted_at ended_at outcome age male ethnicity has_covid"
    " covid_confirmed covid_vaccinated"
)


@dataclass(frozen=True)
class HoldOut:
    """Who is held out: a hospital, the admissions since a date, or a random share of patients.

    With a date and a share, the share is of that one date's patients.
    """

    hospital: str | None = None
    since: date | None = None
    share: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Training:
    """The admissions here that gave a release its figures, and so cannot test it."""

    start: date
    end: date
    only_hospital: str | None = None
    hold_out: HoldOut = field(default_factory=HoldOut)


@dataclass(frozen=True)
class SiteHistory:
    """`landmarks` has the rows of kind `landmark`, with their `hours_to_end`.

    For each model with a horizon it also has `<model>_event`: see `scoring.follow_up`.
    `as_of_scores` has one release's stored `current` results, with `news2` and their `event`.
    """

    admissions: pd.DataFrame
    landmarks: pd.DataFrame
    trajectories: pd.DataFrame
    as_of: datetime
    timezone: str
    is_synthetic: bool = False
    faults: Mapping[str, Fault] = field(default_factory=dict)
    exposures: pd.DataFrame = field(default_factory=pd.DataFrame)
    active: Mapping[str, Release] = field(default_factory=dict)
    # By model: the admissions that its release in use was made from.
    active_trainings: Mapping[str, Sequence[Training]] = field(default_factory=dict)
    unsampled_admissions: int = 0
    as_of_scores: pd.DataFrame = field(default_factory=pd.DataFrame)


def columns_for(releases: Iterable[Release]) -> dict[str, list[str]]:
    """Return the columns of each mart that a study of these releases reads."""
    columns = {ADMISSIONS: _DESCRIBING.split()}
    for release in releases:
        model = release.specification
        mart = model.rows[0].mart
        columns.setdefault(mart, ["landmark_number", "has_covid", "news2_worst_item"])
        columns[mart] += [*columns_needed(model.name, release, mart), model.covid_column]
        columns[mart].append(model.fitting.news2_column)
        for variable in filter(None, [model.complete_set, model.least_data]):
            columns[mart] += [variable.column, *(caveat.column for caveat in variable.caveats)]
        for name in model.fitting.comparators:
            shared = LANDMARKS if model.at_landmarks and MODELS[name].at_landmarks else ADMISSIONS
            columns[shared] += columns_needed(name, None, shared)
    return {mart: list(dict.fromkeys(names)) for mart, names in columns.items()}
