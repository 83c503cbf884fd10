"""Who enters a study, and who is held out. No rule here looks at who died."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from scoring.apply import ineligible_reasons
from scoring.design import Mask, numbers
from scoring.documents import quoted
from scoring.estimators.risk_sets import Status
from scoring.fitting.cohort import Cohort, Exclusion
from scoring.fitting.history import HoldOut, SiteHistory, Training
from scoring.fitting.options import OptionError, Scope, StudyDesign
from scoring.follow_up import KNOWN_OUTCOMES, Event, too_recent
from scoring.notes import as_text

MAX_OPEN_SHARE = 0.01
HELD_OUT_SHARE = 0.25
# If no date comes this near to that share, the patients of one date are split at random.
_SHARE_TOLERANCE = 0.05


def eligible(
    history: SiteHistory,
    model: str,
    scope: Scope,
    horizon_hours: float | None,
    first_landmarks: int | None = None,
) -> Cohort:
    """The model's rows that have a known outcome."""
    stays = _admissions(history, model)
    if horizon_hours is None:
        stays = _followed_to_the_end(_in_scope(stays, scope))
    if not stays.specification.at_landmarks:
        return stays
    cohort = _in_scope(_landmarks(stays), scope)
    if first_landmarks:
        late = cohort.rows["landmark_number"] >= first_landmarks
        cohort = cohort.without(late, f"after the first {first_landmarks} landmarks")
    return _followed_to_the_horizon(cohort, horizon_hours) if horizon_hours else cohort


def _admissions(history: SiteHistory, model: str) -> Cohort:
    mart = history.admissions
    local = mart["admitted_at"].dt.tz_localize("UTC").dt.tz_convert(history.timezone)
    flags = ("age", "male", "has_covid", "covid_confirmed", "covid_vaccinated")
    rows = pd.DataFrame(
        {
            "admission": np.arange(len(mart)),
            "patient": pd.factorize(mart["patient_id"], sort=True)[0],
            "admitted_at": mart["admitted_at"],
            "date": local.dt.tz_localize(None).dt.normalize(),
            **dict.fromkeys(["died", "died_in_stay"], as_text(mart["outcome"]) == "died"),
            **{name: as_text(mart[name]).astype("category") for name in ("hospital", "ethnicity")},
            **{name: numbers(mart, name) for name in flags},
        }
    )
    count = history.unsampled_admissions
    unsampled = (Exclusion("outside the random sample of patients", count, count),)
    return Cohort(history, model, rows, unsampled if count else ())


def _in_scope(cohort: Cohort, scope: Scope) -> Cohort:
    known = cohort.rows["hospital"].cat.categories.tolist()
    for name in (scope.hospital, getattr(scope, "hold_out_hospital", None)):
        if name is not None and name not in known:
            choices = ", ".join(map(quoted, known[:20])) or "none, so give dates instead"
            raise OptionError(f"There is no hospital {quoted(name)}. The data names {choices}.")
    if scope.hospital is not None:
        cohort = cohort.without(cohort.rows["hospital"] != scope.hospital, "at another hospital")
    if scope.since:
        early = cohort.rows["date"] < pd.Timestamp(scope.since)
        cohort = cohort.without(early, f"admitted before {scope.since}")
    if scope.until:
        late = cohort.rows["date"] > pd.Timestamp(scope.until)
        cohort = cohort.without(late, f"admitted after {scope.until}")
    return cohort


def _followed_to_the_end(cohort: Cohort) -> Cohort:
    mart, model = cohort.history.admissions, cohort.specification
    if not model.at_landmarks:
        reasons = ineligible_reasons(model.rows[0], mart)
        cohort = cohort.without_reasons(reasons.loc[cohort.rows.index])
    scored_at = mart["admitted_at" if model.at_landmarks else model.rows[0].time_column]
    is_open = mart["ended_at"].isna()
    cohort = cohort.without(
        too_recent(cohort.rows["date"], is_open.loc[cohort.rows.index], MAX_OPEN_SHARE),
        f"admitted too recently for {1 - MAX_OPEN_SHARE:.0%} of stays to have ended",
    )
    for reason, rows in {
        "still in hospital": is_open,
        "outcome unknown": ~mart["outcome"].isin(KNOWN_OUTCOMES),
        "the last input came after the stay ended": scored_at > mart["ended_at"],
    }.items():
        cohort = cohort.without(rows.loc[cohort.rows.index], reason)
    return cohort


def _landmarks(stays: Cohort) -> Cohort:
    history, mart = stays.history, stays.history.landmarks
    stay = pd.Index(history.admissions["admission_id"]).get_indexer(mart["admission_id"])
    stays = stays.without(
        ~stays.rows.index.isin(stay),
        "no landmark: under 18, outside the population, or gone or on end-of-life care too soon",
    )
    chosen = np.flatnonzero(np.isin(stay, stays.rows.index))
    rows = stays.rows.loc[stay[chosen]].set_axis(chosen)
    rows["landmark_number"] = numbers(mart, "landmark_number")[chosen]
    # The stays excluded so far brought no landmarks.
    exclusions = tuple(replace(exclusion, rows=0) for exclusion in stays.exclusions)
    return replace(stays, rows=rows, exclusions=exclusions)


def _followed_to_the_horizon(cohort: Cohort, horizon: float) -> Cohort:
    mart = cohort.history.landmarks
    events = mart[f"{cohort.model}_event"].to_numpy()
    for event, reason in {
        Event.PENDING: "the horizon had not passed",
        Event.UNKNOWN: "outcome unknown",
    }.items():
        cohort = cohort.without(events[cohort.rows.index] == event, reason)

    events, hours = events[cohort.rows.index], numbers(mart, "hours_to_end")[cohort.rows.index]
    ended, died = events != Event.CENSORED, events == Event.DEATH
    status = np.select([died, ended], [Status.DIED, Status.COMPETING], Status.CENSORED)
    rows = cohort.rows.assign(died=died, status=status, hours=np.where(ended, hours, horizon))
    return replace(cohort, rows=rows)


def unseen(cohort: Cohort, trainings: Sequence[Training]) -> Cohort:
    """Leave out the patients that a release was trained on."""
    # All of the history, since the cohort's scope may leave out the very stays that were used.
    stays = _admissions(cohort.history, cohort.model).rows
    seen = pd.Series(False, stays.index)
    for training in trainings:
        used = stays["date"].between(pd.Timestamp(training.start), pd.Timestamp(training.end))
        if training.only_hospital is not None:
            used &= stays["hospital"] == training.only_hospital
        seen |= used & ~_is_held_out(cohort.history, stays, training.hold_out)
    mart = cohort.history.admissions
    if cohort.specification.at_landmarks:
        seen &= mart["admission_id"].isin(cohort.history.landmarks["admission_id"])
    else:
        seen &= ineligible_reasons(cohort.specification.rows[0], mart).isna()
    # Earlier stays remain: to drop a stay because another follows would drop survivors.
    first_seen = stays["admitted_at"].where(seen).groupby(stays["patient"]).transform("min")
    for reason, left_out in {
        "in the data that the release was fitted to": seen,
        "a later stay of a patient in that data": stays["admitted_at"] >= first_seen,
    }.items():
        cohort = cohort.without(left_out.to_numpy()[cohort.rows["admission"]], reason)
    return cohort


def hold_out_for(cohort: Cohort, design: StudyDesign) -> HoldOut:
    if design.hold_out_hospital is not None:
        return HoldOut(hospital=design.hold_out_hospital)
    if design.hold_out_share:
        return HoldOut(share=design.hold_out_share, seed=design.seed)
    if design.hold_out_from or not len(cohort):
        return HoldOut(since=design.hold_out_from)
    dates = cohort.rows.drop_duplicates("admission")["date"]
    first = dates.quantile(1 - HELD_OUT_SHARE, interpolation="higher")
    later, tied = (dates > first).mean(), (dates == first).mean()
    if later + tied <= HELD_OUT_SHARE + _SHARE_TOLERANCE:
        return HoldOut(since=first.date())
    return HoldOut(since=first.date(), share=(HELD_OUT_SHARE - later) / tied, seed=design.seed)


def _is_held_out(history: SiteHistory, rows: pd.DataFrame, rule: HoldOut) -> Mask:
    if rule.hospital is not None:
        return (rows["hospital"] == rule.hospital).to_numpy()
    is_drawn = np.full(len(rows), rule.since is not None)
    if rule.share is not None:
        # A hash gives a patient the same draw in every model, and in a later validation.
        patients = history.admissions["patient_id"].astype("str")
        draws = hash_pandas_object(patients, index=False, hash_key=f"{rule.seed:016}") / 2**64
        is_drawn = draws.to_numpy()[rows["admission"]] < rule.share
    if rule.since is None:
        return is_drawn
    first = pd.Timestamp(rule.since)
    return ((rows["date"] > first) | ((rows["date"] == first) & is_drawn)).to_numpy()


def split(cohort: Cohort, rule: HoldOut) -> tuple[Cohort, Cohort]:
    """The development and held-out rows. No patient is in both."""
    rows = cohort.rows
    held_out = _is_held_out(cohort.history, rows, rule)
    # A patient's first stay decides. To drop a stay because another follows would drop survivors.
    crossed = held_out != _side_of_first_admission(rows, held_out)
    development, test = (
        cohort.part(side).without(crossed[side], f"the patient's first stay is in the {other} data")
        for side, other in ((~held_out, "held-out"), (held_out, "development"))
    )
    return development, test


def _side_of_first_admission(rows: pd.DataFrame, side: Mask) -> Mask:
    ordered = (
        rows[["patient", "admitted_at"]].assign(side=side).sort_values("admitted_at", kind="stable")
    )
    first = ordered.groupby("patient")["side"].transform("first")
    return first.loc[rows.index].to_numpy(bool)
