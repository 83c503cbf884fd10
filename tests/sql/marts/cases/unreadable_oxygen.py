"""An oxygen entry that cannot be read means oxygen of unknown FiO2, until one can be."""

from tests.sql.marts.cases.case import case, chart, obs, stay

AIR, CANNULA = {"oxygen_device": "air"}, {"oxygen_device": "nasal_cannula", "oxygen_flow": 2}
DEVICE, FLOW, FIO2 = {"oxygen_device": "zzz"}, {"oxygen_flow": "zzz"}, {"fio2": 4}
REASONS = {"oxygen_device": "unknown_level", "oxygen_flow": "not_a_number", "fio2": "out_of_bounds"}


def _after(name, fio2, bad, *entries, days_ago=0):
    rows = [chart(hours - 6 - 24 * days_ago, **entry) for hours, entry in enumerate(entries)]
    return case(
        f"unreadable oxygen: {name}",
        stay(admitted_at=-8 - 24 * days_ago),
        *rows,
        obs("spo2", 92),
        rejected={REASONS[code]: 1 for code in bad},
        now={"sf_ratio_min": fio2 and 92 / fio2, "on_oxygen": fio2 != 0.21, "oxygen_assumed": 0},
    )


CASES = [
    *(
        each
        for bad in (DEVICE, FLOW, FIO2)
        for code in bad
        for each in (
            _after(f"{code} first", None, bad, bad),
            _after(f"{code} after air", None, bad, AIR, bad),
            _after(f"{code} beside air", None, bad, AIR, AIR | bad),
            _after(f"{code} days ago", None, bad, AIR, bad, days_ago=5),
            _after(f"{code} after a cannula", None, bad, CANNULA, bad),
            _after(f"{code}, then air", 0.21, bad, CANNULA, bad, AIR),
            _after(f"{code}, then a flow", 0.36, bad, AIR, bad, CANNULA | {"oxygen_flow": 4}),
            _after(f"{code}, then an FiO2", 0.4, bad, AIR, bad, {"fio2": 0.4}),
        )
    ),
    _after("device beside an FiO2", 0.4, DEVICE, AIR, DEVICE | {"fio2": 0.4}),
    _after("flow after an FiO2 of air", None, FLOW, {"fio2": 0.21}, FLOW),
    case(
        "a blank flow is no entry",
        chart(-6, **AIR),
        chart(oxygen_flow="", spo2=92),
        rejected={"missing_value": 1},
        now={"on_oxygen": 0},
    ),
    case(
        "an unreadable device that was cancelled",
        chart(-6, **AIR),
        obs("oxygen_device", "zzz", -3, observation_id="slip"),
        obs("oxygen_device", "zzz", -3, observation_id="slip", status="cancelled"),
        rejected={"unknown_level": 1},
        now={"on_oxygen": 0},
    ),
]
