"""Sets of vital signs, and their NEWS2 points."""

from decimal import ROUND_HALF_UP, Decimal

from tests.dbt_project.reference.constants import MINUTE, NEWS2_BANDS
from tests.dbt_project.reference.oxygen import in_force, oxygen_states
from tests.dbt_project.reference.records import series

NUMBERS = ("respiratory_rate", "spo2", "systolic_bp", "heart_rate", "temperature")
SET_COLUMNS = (
    *("news2", "news2_at", "news2_oxygen_assumed", "set_on_oxygen", "set_alertness"),
    *("set_spo2_scale", "set_diastolic_bp", "set_oxygen_flow", "oxygen_points", "alertness_points"),
    *(f"set_{item}" for item in NUMBERS),
    *(f"{item}_points" for item in NUMBERS),
)
NO_SET = dict.fromkeys(SET_COLUMNS)


def rounded(value, step="1"):
    return float(Decimal(f"{value:.9f}").quantize(Decimal(step), ROUND_HALF_UP))


def points(item, value, scale=1, on_oxygen=False):
    if item == "alertness":
        return 0 if value in ("alert", "baseline_confusion") else 3
    value = rounded(value, "0.1" if item == "temperature" else "1")
    if item == "spo2":
        item = "scale_1" if scale == 1 else "scale_2_oxygen" if on_oxygen else "scale_2_air"
    return next(points for top, points in NEWS2_BANDS[item].items() if value <= top)


def alertness_from(gcs):
    floors = {15: "alert", 14: "new_confusion", 9: "voice", 7: "pain", 0: "unresponsive"}
    return next(level for floor, level in floors.items() if gcs >= floor)


def nearest(entries, time, within=30 * MINUTE):
    near = [entry for entry in entries if abs(entry.at - time) <= within]
    return min(near, key=lambda entry: (abs(entry.at - time), entry.at), default=None)


class Chart:
    def __init__(self, facts):
        others = ("diastolic_bp", "alertness", "gcs", "spo2_scale")
        self.items = {concept: series(facts, concept) for concept in (*NUMBERS, *others)}
        self.oxygen = oxygen_states(facts)

    def scale(self, time):
        chosen = [fact for fact in self.items["spo2_scale"] if fact.at <= time]
        fact = nearest(self.items["spo2_scale"], time) or (chosen[-1] if chosen else None)
        return int(fact.value) if fact else 1

    def sets(self, start, end):
        """The complete sets anchored from `start` to `end` inclusive, oldest first."""
        anchors = [fact.at for fact in self.items["respiratory_rate"] if start <= fact.at <= end]
        return [found for at in anchors if (found := self._set(at))]

    def _set(self, at):
        near = {concept: nearest(facts, at) for concept, facts in self.items.items()}
        values = {concept: fact and fact.value for concept, fact in near.items()}
        alertness = values["alertness"] or (values["gcs"] and alertness_from(values["gcs"]))
        if not alertness or any(values[item] is None for item in NUMBERS):
            return None
        oxygen, scale = nearest(self.oxygen, at) or in_force(self.oxygen, at), self.scale(at)
        scored = {item: points(item, values[item], scale, oxygen.is_on) for item in NUMBERS}
        scored |= {"oxygen": 2 * oxygen.is_on, "alertness": points("alertness", alertness)}
        diastolic = values["diastolic_bp"]
        return {
            "news2": sum(scored.values()),
            "news2_at": at,
            "news2_oxygen_assumed": oxygen.is_assumed,
            "set_on_oxygen": oxygen.is_on,
            "set_alertness": alertness,
            "set_spo2_scale": scale,
            "set_diastolic_bp": diastolic if (diastolic or 0) <= values["systolic_bp"] else None,
            "set_oxygen_flow": oxygen.flow if oxygen.is_on else 0,
            **{f"set_{item}": values[item] for item in NUMBERS},
            **{f"{item}_points": value for item, value in scored.items()},
        }

    def later_alerts(self, at):
        """The items charted after the set at `at`, and not part of it, that would score 3."""
        names = set()
        for concept in (*NUMBERS, "alertness", "gcs"):
            for fact in self.items[concept]:
                if fact.at > at and fact != nearest(self.items[concept], at):
                    item = "alertness" if concept == "gcs" else concept
                    value = alertness_from(fact.value) if concept == "gcs" else fact.value
                    on_oxygen = in_force(self.oxygen, fact.at).is_on
                    if points(item, value, self.scale(fact.at), on_oxygen) == 3:
                        names.add(item)
        return names
