"""Sets of vital signs, and their NEWS2 points."""

from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

from tests.sql.marts.reference.constants import MINUTE, NEWS2_BANDS
from tests.sql.marts.reference.oxygen import in_force, oxygen_states
from tests.sql.marts.reference.records import UNREADABLE, series

NUMBERS = ("respiratory_rate", "spo2", "systolic_bp", "heart_rate", "temperature")
SET_COLUMNS = (
    *("news2", "news2_at", "news2_oxygen_assumed", "set_on_oxygen", "set_alertness"),
    *("set_spo2_scale", "set_diastolic_bp", "set_oxygen_flow", "oxygen_points", "alertness_points"),
    *(f"set_{item}" for item in NUMBERS),
    *(f"{item}_points" for item in NUMBERS),
)
ALERT_LABELS = {
    "respiratory_rate": "respiratory rate",
    "spo2": "SpO2",
    "systolic_bp": "systolic pressure",
    "heart_rate": "pulse",
    "temperature": "temperature",
    "alertness": "consciousness",
}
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
        others = ("diastolic_bp", "spo2_scale")
        self.items = {concept: series(facts, concept) for concept in (*NUMBERS, *others)}
        levels = {f.at: replace(f, value=alertness_from(f.value)) for f in series(facts, "gcs")}
        levels |= {fact.at: fact for fact in series(facts, "alertness")}
        self.items["alertness"] = levels.values()
        self.oxygen = oxygen_states(facts)

    def _scale(self, time, near=None):
        chosen = [fact for fact in self.items["spo2_scale"] if fact.at <= time]
        fact = near or (chosen[-1] if chosen else None)
        return int(fact.value) if fact else 1

    def sets(self, start, end):
        """The complete sets anchored from `start` to `end` inclusive, oldest first."""
        anchors = [fact.at for fact in self.items["respiratory_rate"] if start <= fact.at <= end]
        return [found for at in anchors if (found := self._set(at))]

    def _set(self, at):
        near = {concept: nearest(facts, at) for concept, facts in self.items.items()}
        values = {concept: fact and fact.value for concept, fact in near.items()}
        alertness = values["alertness"]
        if not alertness or any(values[item] is None for item in NUMBERS):
            return None
        oxygen = nearest(self.oxygen, at) or in_force(self.oxygen, at)
        scale = self._scale(at, near["spo2_scale"])
        scored = {item: points(item, values[item], scale, oxygen.is_on) for item in NUMBERS}
        scored |= {"oxygen": 2 * oxygen.is_on, "alertness": points("alertness", alertness)}
        return {
            "news2": sum(scored.values()),
            "news2_at": at,
            "news2_oxygen_assumed": oxygen.is_assumed,
            "set_on_oxygen": oxygen.is_on,
            "set_alertness": alertness,
            "set_spo2_scale": scale,
            "set_diastolic_bp": values["diastolic_bp"],
            "set_oxygen_flow": self._flow(oxygen, at) if oxygen.is_on else 0,
            **{f"set_{item}": values[item] for item in NUMBERS},
            **{f"{item}_points": value for item, value in scored.items()},
        }

    def separate_items(self, start, end, pick, pick_oxygen):
        """Each item on its own: `pick` chooses among its entries from `start` to `end`."""

        def chosen(facts, pick):
            return pick(facts, key=lambda fact: fact.at, default=None)

        values = {
            item: (fact := chosen([f for f in facts if start <= f.at <= end], pick)) and fact.value
            for item, facts in self.items.items()
            if item != "spo2_scale"
        }
        if all(values[item] is None for item in NUMBERS):
            return None
        state = pick_oxygen([each for each in self.oxygen if each.at <= end])
        scale = pick_oxygen([each for each in self.items["spo2_scale"] if each.at <= end])
        scale, is_on = int(scale.value) if scale else 1, bool(state and state.is_on)
        known = [item for item in (*NUMBERS, "alertness") if values[item] is not None]
        scored = [2 * is_on, *(points(item, values[item], scale, is_on) for item in known)]
        return values | {
            "on_oxygen": is_on,
            "spo2_scale": scale,
            "fio2": state and state.fio2,
            "news2": sum(scored),
            "worst": max(scored),
        }

    def at_least(self, time):
        """NEWS2 at a prediction time, its worst item, and each item's latest value."""
        start = time - 720 * MINUTE
        items = self.separate_items(start, time, max, lambda entries: (entries or [None])[-1])
        if not items:
            return None
        for whole in self.sets(start, time)[-1:]:
            worst = max(whole[name] for name in whole if name.endswith("_points"))
            items |= {
                "news2": max(items["news2"], whole["news2"]),
                "worst": max(items["worst"], worst),
            }
        return items

    def _flow(self, state, at):
        following = [later for later in self.oxygen if state.at < later.at <= at + 30 * MINUTE]
        flows = [state.flow] + [each.flow for each in following[:1] if not each.is_new_device]
        return next((flow for flow in flows if flow not in (None, UNREADABLE)), None)

    def later_alerts(self, set_at, time):
        """The items that would score 3 and came after the set or, without one, within 12 hours."""
        names = []
        for item, label in ALERT_LABELS.items():
            later = [fact for fact in self.items[item] if fact.at >= time - 720 * MINUTE]
            if set_at:
                used = nearest(self.items[item], set_at)
                later = [fact for fact in later if fact.at > set_at and fact != used]
            if any(
                points(item, f.value, self._scale(f.at), in_force(self.oxygen, f.at).is_on) == 3
                for f in later
            ):
                names.append(label)
        return ", ".join(names) or None
