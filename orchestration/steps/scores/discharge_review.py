"""Stable inpatients, ranked from the lowest day-4 risk, with cautions from their present state."""

from collections.abc import Mapping

import pandas as pd

from orchestration.core.settings.board import BoardSettings
from orchestration.core.site import Site
from orchestration.ledger.assessments import is_whole, performance_refusals
from orchestration.steps.scores.priority import first_that_holds
from orchestration.warehouse import Warehouse
from scoring.models.day_4 import REVIEW_DAYS
from scoring.notes import Notes, joined

ORGAN_SUPPORT = {
    "invasive_ventilation": "ventilated",
    "renal_replacement": "renal replacement",
    "cardiovascular_support": "a vasopressor or inotrope",
}
_UNCHECKED_WITHOUT = {
    "ward_stays": "intensive care",
    "interventions": "ventilation and renal replacement",
    "medications": "vasopressors",
}


def validated_releases(site: Site, warehouse: Warehouse) -> set[str]:
    """The day-4 releases whose evidence meets the limits for promotion, with nothing overridden.

    Evidence from a time when the site scored another population does not count.
    """
    validated = set()
    for assessment in warehouse.execute(
        """
        select assessments.* from {ledger}.assessments as assessments
        inner join (
            select made.assessment_id, max(earlier.run_id) as run_id
            from {ledger}.assessments as made
            inner join {reporting}.publications as earlier
                on made.as_of = earlier.as_of and earlier.published_at <= made.made_at
            group by made.assessment_id
        ) as bases on assessments.assessment_id = bases.assessment_id
        inner join {reporting}.publications as runs on bases.run_id = runs.run_id
        where assessments.model = 'day_4' and runs.population = :population
        order by assessments.assessment_id
        """,
        population=site.settings.population,
    ):
        if is_whole(assessment) and assessment["passed"]:
            validated.add(assessment["release_id"])
        elif is_whole(assessment) or performance_refusals(assessment):
            validated.discard(assessment["release_id"])
    return validated


def review(
    board: pd.DataFrame,
    validated: set[str],
    faulty_feeds: Mapping[str, pd.Series],
    settings: BoardSettings,
) -> pd.DataFrame:
    """`faulty_feeds` says, for a feed that is absent or at fault, which patients it leaves out."""
    not_due = first_that_holds(
        board.index,
        {
            "on end-of-life care": board["end_of_life_care"] == 1,
            f"past day {REVIEW_DAYS[-1]}": board["day_of_stay"] > REVIEW_DAYS[-1],
            "day 4 has not ended": board["day_of_stay"] < REVIEW_DAYS[0],
        },
        None,
    )
    unstable = _all_that_hold(
        {
            "high priority": board["priority"] == "high",
            "getting sicker": board["is_getting_sicker"] & (board["priority"] != "high"),
            "in intensive care": board["level_of_care"] == "icu",
            "left intensive care in the last 24 hours": (
                (board["icu"] == 1) & (board["level_of_care"] != "icu")
            ),
            **{
                f"{treatment} in the last 24 hours": board[column] == 1
                for column, treatment in ORGAN_SUPPORT.items()
            },
        }
    )
    unstable = joined(joined(unstable, board["instability"]), _in_doubt(board))
    unvalidated = (board["day_4_status"] == "scored") & ~board["day_4_release_id"].isin(validated)
    unranked = board["day_4_reason"].mask(
        unvalidated, "the day-4 release has not passed validation on this site's patients"
    )
    not_checked = _all_that_hold(
        {
            text: faulty_feeds.get(feed, pd.Series(False, board.index))
            for feed, text in _UNCHECKED_WITHOUT.items()
        }
    )
    return _ranked(
        board.assign(
            review_cautions=joined(_cautions(board, settings), board["blood_cautions"]),
            review_not_checked=joined(board["unchecked_bloods"], not_checked),
        ),
        not_due.fillna(unstable),
        unranked,
    )


def review_again(board: pd.DataFrame) -> pd.DataFrame:
    """After figures were taken down. Whoever was left out stays out, whatever was taken away."""
    status, reason = board["review_status"], board["review_reason"]
    left_out = reason.where(status == "left_out").fillna(_in_doubt(board))
    unranked = board["day_4_reason"].fillna(reason.where(status == "unranked"))
    return _ranked(board, left_out, unranked)


def _ranked(board: pd.DataFrame, left_out: pd.Series, unranked: pd.Series) -> pd.DataFrame:
    """The last two arguments hold reasons."""
    status = first_that_holds(
        board.index, {"left_out": left_out.notna(), "unranked": unranked.notna()}, "ranked"
    )
    is_ranked = status == "ranked"
    risk = board[is_ranked].sort_values("admission_id")["day_4_risk"].astype(float)
    return board.assign(
        review_status=status,
        review_reason=left_out.fillna(unranked),
        review_rank=risk.rank(method="first").astype("Int32"),
        review_cautions=board["review_cautions"].where(is_ranked),
        review_not_checked=board["review_not_checked"].where(is_ranked),
    )


def _in_doubt(board: pd.DataFrame) -> pd.Series:
    return _all_that_hold({"in doubt about their present state": board["doubts"].notna()})


def _cautions(board: pd.DataFrame, settings: BoardSettings) -> pd.Series:
    band = board["dynamic_48h_band"]
    return _all_that_hold(
        {
            "on oxygen": board["on_oxygen"] == 1,
            "raised NEWS2": (
                (board["news2_shown"] >= settings.caution_news2)
                | (board["news2_priority"] == "raised")
            ),
            "rising NEWS2": board["news2_trend"] == "rising",
            "raised 48-hour risk": band == "raised",
            "no 48-hour risk": band.isin(["unscored", "rank_only"]),
            "rising 48-hour score": board["dynamic_48h_trend"] == "rising",
        }
    )


def _all_that_hold(conditions: Mapping[str, pd.Series]) -> pd.Series:
    index = next(iter(conditions.values())).index
    notes = Notes(len(index))
    for text, rows in conditions.items():
        notes.add(text, rows.fillna(False).to_numpy(bool))
    return notes.text().set_axis(index)
