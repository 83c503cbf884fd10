"""The oxygen that a patient was breathing, by replaying the chart from the start of the stay."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from tests.dbt_project.reference.constants import FLOW_TABLES, NEED_CHARTED_FIO2, VENTURI
from tests.dbt_project.reference.records import series


@dataclass(frozen=True)
class Oxygen:
    at: datetime | None = None
    device: str | None = None
    flow: float | None = None
    charted_fio2: float | None = None

    @property
    def is_assumed(self):
        return self.at is None

    @property
    def fio2(self):
        if self.device == "venturi":
            is_valve = self.charted_fio2 in VENTURI.values()
            return self.charted_fio2 if is_valve else VENTURI.get(self.flow)
        if self.charted_fio2 is not None:
            return self.charted_fio2
        if self.is_assumed or self.device == "air":
            return 0.21
        if self.flow is None or (self.device is None and self.flow > 6):
            return None
        table = FLOW_TABLES.get(self.device or "nasal_cannula")
        return table and float(np.interp(self.flow, list(table), list(table.values())))

    @property
    def is_on(self):
        return self.fio2 is None or self.fio2 > 0.21 or bool(self.flow)


def oxygen_states(facts):
    """The state after each time with an entry, oldest first."""
    devices, flows, fio2s = (
        {fact.at: fact.value for fact in series(facts, concept)}
        for concept in ("oxygen_device", "oxygen_flow", "fio2")
    )
    states, device, flow, fio2 = [], None, None, None
    for at in sorted({*devices, *flows, *fio2s}):
        if at in devices and (devices[at] != device or devices[at] == "air"):
            device, flow, fio2 = devices[at], None, None
        if at in flows:
            if flows[at] != flow and device not in NEED_CHARTED_FIO2:
                fio2 = None
            flow = flows[at]
            if flow > 0 and device == "air":
                device = None
        fio2 = fio2s.get(at, fio2)
        states.append(Oxygen(at, device, flow, fio2))
    return states


def in_force(states, time):
    return next((state for state in reversed(states) if state.at <= time), Oxygen())
