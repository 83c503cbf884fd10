"""Each inpatient's present state: the NEWS2 to go by, the doubts, and signs of instability."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import pandas as pd

from scoring.bedside import stability
from scoring.bedside.doubts import chart_doubts, withheld_doubts
from scoring.bedside.news2 import news2_now
from scoring.bedside.readings import Reading
from scoring.bedside.rounds import OXYGEN, Chart
from scoring.bedside.words import in_ward_words
from scoring.board.conditions import with_semicolons
from scoring.board.priority import NEWS2, RISK

_INTEGERS = ["news2_at_least", "news2_shown", "news2_before", "on_oxygen"]


def present_state(
    board: pd.DataFrame, readings: Mapping[str, list[Reading]], as_of: datetime, expects_risk: bool
) -> pd.DataFrame:
    """Return the new columns for `board`, which has the features and each model's result."""
    cells = board.astype(object)
    state = pd.DataFrame(
        [
            _state(patient, readings.get(patient["admission_id"], []), as_of, expects_risk)
            for patient in cells.where(cells.notna(), None).to_dict("records")
        ],
        board.index,
    )
    types = {"news2_shown_at": "datetime64[us]"} | dict.fromkeys(_INTEGERS, "Int32")
    return state.astype(dict.fromkeys(state, "str") | types)


def _state(
    patient: dict[str, Any], readings: list[Reading], as_of: datetime, expects_risk: bool
) -> dict[str, Any]:
    if patient["news2_status"] == "not_eligible":
        # The bands are for adults, so a child's readings earn neither points nor doubts.
        oxygen = Chart(readings, as_of, None).newest.items.get(OXYGEN)
        chart = Chart([], as_of, None)
        state = news2_now(chart, None, False) | {"doubts": None}
    else:
        chart = Chart(readings, as_of, patient["news2_at"])
        oxygen = chart.newest.items.get(OXYGEN)
        has_item_of_three = bool(
            patient["news2_band"] == "low-medium"
            or (patient["news2_later_alert"] and patient["news2_status"] != "withheld")
        )
        state = news2_now(chart, patient["news2_points"], has_item_of_three)
        state["doubts"] = with_semicolons(_doubts(patient | state, chart, expects_risk))
    return state | {
        "on_oxygen": oxygen and oxygen.value,
        "instability": with_semicolons(stability.signs_of_instability(chart, readings)),
        "blood_cautions": with_semicolons(stability.blood_cautions(readings, as_of)),
        "unchecked_bloods": with_semicolons(stability.unchecked_bloods(readings, as_of)),
    }


def _doubts(patient: dict[str, Any], chart: Chart, expects_risk: bool) -> Iterator[str]:
    if patient["set_aside_reason"]:
        yield in_ward_words(patient["news2_reason"])
        return
    about_the_chart = list(chart_doubts(chart, patient["news2_shown"]))
    yield from about_the_chart

    def withheld(model: str) -> str | None:
        return patient[f"{model}_reason"] if patient[f"{model}_status"] == "withheld" else None

    faults = [each.fault for each in chart.readings if each.observed_at >= chart.since]
    # A release that only ranks does not affect the priority, so its absence is no doubt.
    yield from withheld_doubts(
        {
            NEWS2.display_name: with_semicolons([withheld(NEWS2.name), *faults]),
            RISK.display_name: withheld(RISK.name) if expects_risk else None,
        }
    )
    if not about_the_chart:
        if patient["has_stale_vitals"]:
            yield "the vital signs are stale"
        if expects_risk and patient["dynamic_48h_status"] == "missing_inputs":
            yield f"no 48-hour risk: {patient['dynamic_48h_reason']}"
    if patient["age"] is None:
        yield "age not recorded, so an adult is assumed"
    if patient["stay_doubts"]:
        yield patient["stay_doubts"]
