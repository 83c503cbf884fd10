"""The oxygen that a patient was breathing, by replaying the chart from the start of the stay."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from tests.sql.marts.reference.constants import FLOW_TABLES, NEED_CHARTED_FIO2, VENTURI
from tests.sql.marts.reference.records import UNREADABLE, series


@dataclass(frozen=True)
class Oxygen:
    at: datetime | None = None
    device: str | None = None
    flow: float | None = None
    charted_fio2: float | None = None
    is_new_device: bool = False

    @property
    def is_assumed(self):
        return self.at is None

    @property
    def fio2(self):
        deciding = [self.charted_fio2] if self.charted_fio2 else [self.device, self.flow]
        if UNREADABLE in deciding:
            return None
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
        return self.fio2 is None or self.fio2 > 0.21


def oxygen_states(facts):
    """The state after each time with an entry, oldest first."""
    devices, flows, fio2s = (
        {fact.at: fact.value for fact in series(facts, concept)}
        for concept in ("oxygen_device", "oxygen_flow", "fio2")
    )
    states, named_device, device, flow, last_flow, fio2 = [], None, None, None, None, None
    for at in sorted({*devices, *flows, *fio2s}):
        is_new_device = at in devices and (devices[at] != named_device or devices[at] == "air")
        if is_new_device:
            named_device, device, flow, fio2 = devices[at], devices[at], None, None
        elif at in devices and fio2 == 0.21 and device not in NEED_CHARTED_FIO2:
            fio2 = None
        if at in flows:
            flow = flows[at]
            contradicts_air = flow != 0 and fio2 == 0.21
            if (flow != last_flow or contradicts_air) and device not in NEED_CHARTED_FIO2:
                fio2 = None
            if named_device == "air" and not is_new_device:
                device = None if flow != 0 else "air"
            last_flow = flow
        fio2 = fio2s.get(at, fio2)
        states.append(Oxygen(at, device, flow, fio2, is_new_device))
    return states


def in_force(states, time):
    return next((state for state in reversed(states) if state.at <= time), Oxygen())
