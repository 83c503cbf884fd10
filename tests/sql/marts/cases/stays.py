"""One person with one bed, placeholder times, and the words of admissions, in Europe/London."""

from datetime import datetime

from tests.sql.marts.cases.case import at, case, chart, dose, obs, row, stay, vitals

DAY = 24
NINE_PM = datetime(2025, 3, 3, 21)
IN_HOSPITAL = {"set_aside_reason": None, "stay_doubts": None}
MASK = {"oxygen_device": "mask", "oxygen_flow": 7.5}


def other(name, entries):
    """The same patient's rows under the admission id `name`."""
    return [(table, cells | {"admission_id": name}) for table, cells in entries]


def other_stay(name, **cells):
    return other(name, row("admissions", age=70, **cells))


def _ended(name, outcome, ended_at=NINE_PM, /, counted=None, **cells):
    ending = {"admitted_at": "2025-03-01 09:00", "discharged_at": NINE_PM} | cells
    expected = {"counted": counted} if counted else {}
    return case(
        name, stay(**ending), admission={"outcome": outcome, "ended_at": ended_at}, **expected
    )


PLACEHOLDERS = [
    "1900-01-01", "0000-00-00", "0000-00-00 00:00:00", "0001-01-01", "1753-01-01 00:00",
    "1899-12-30", "1970-01-01 01:00", "1969-12-31 19:00:00", "2099-12-31", "9999-12-31 23:59:59",
    "00/00/0000", "infinity", "-",
]  # fmt: skip
TIMES = [
    *(
        case(f"{column} {text}", stay(**{column: text}), inpatient=IN_HOSPITAL, counted={})
        for column in ("discharged_at", "died_at")
        for text in PLACEHOLDERS
    ),
    *(
        case(f"born {text}", stay(age=45), row("patients", birth_date=text), now={"age": 45})
        for text in (
            "1900-01-01",
            "0000-00-00",
            "1970-01-01",
            "9999-12-31",
            "1858-11-17",
            "2031-05-05",
            "1902-01-01",
        )
    ),
    case(
        "born 1900, no age",
        stay(age=None),
        row("patients", birth_date="1900-01-01"),
        now={"age": None},
    ),
    case(
        "born 1970, no age",
        stay(age=None),
        row("patients", birth_date="1970-01-01"),
        now={"age": 55},
    ),
    case(
        "a stay in 1965",
        stay(admitted_at="1965-01-02 10:15", discharged_at="1965-01-04 11:20", outcome="alive"),
        row("patients", birth_date="1890-05-04"),
        obs("urea", 5, "1965-01-02 11:10"),
        admission={"age": 74, "first_urea": 5, "ended_at": datetime(1965, 1, 4, 11, 20)},
    ),
    case(
        "observed in year 1", obs("creatinine", 50, "0001-01-01"), rejected={"placeholder_time": 1}
    ),
    case("reported in 1900", obs("urea", 5, available_at="1900-01-01"), now={"urea_latest": 5}),
    case(
        "ward and ventilation until 1900",
        row("ward_stays", ward="A", started_at=-7, ended_at="1900-01-01"),
        row("interventions", kind="invasive_ventilation", started_at=-7, ended_at="0000-00-00"),
        inpatient={"ward": "A"},
        now={"invasive_ventilation": 1},
    ),
    _ended("death at midnight", "died", outcome="died", died_at="2025-03-03 00:00"),
    _ended("death at midnight, no outcome", "died", died_at="2025-03-03 00:00"),
    _ended(
        "death at midnight on the day of admission",
        "died",
        admitted_at="2025-03-03 09:00",
        outcome="died",
        died_at="2025-03-03 00:00:00",
    ),
    _ended(
        "discharge at midnight",
        "died",
        discharged_at="2025-03-03 00:00",
        outcome="died",
        died_at=NINE_PM,
    ),
    _ended(
        "discharge at midnight on the day of admission",
        "alive",
        datetime(2025, 3, 4),
        admitted_at="2025-03-03 09:00",
        discharged_at="2025-03-03 00:00",
        outcome="alive",
    ),
    _ended("dies at home that day", "alive", outcome="alive", died_at="2025-03-03"),
    _ended("dies in a later month", "alive", died_at="2025-06"),
    _ended("dies in that month", "unknown", died_at="2025-03"),
    _ended(
        "unreadable death",
        "died",
        outcome="died",
        died_at="tbc",
        counted={"unreadable_death_time": 1},
    ),
    case(
        "open, dead that month",
        stay(died_at="2025-11"),
        inpatient={},
        rejected={"outcome_without_time": 1},
    ),
]

OUTCOMES = {
    "alive": [
        "alive.",
        "ａｌｉｖｅ",
        "Discharged to home",
        "Skilled Nursing Facility",
        "Discharged alive, no in-hospital death",
    ],
    "died": [
        "DEAD/EXPIRED",
        "Died at home",
        "Discharged to funeral home",
        "Non-survivor",
        "20",
        "Exp - Hospice",
        "Demise in hospice",
        "Dec'd nursing home",
    ],
    "unknown": [
        "1",
        "0",
        "other",
        "not dead",
        "Home address unknown",
        "???",
        "Death: No",
        "Alive - died after discharge",
        "Not discharged home",
    ],
}
AGES = {
    "> 89": (90, 1), "90+": (90, 1), "≥90": (90, 1), "90 or older": (90, 1), "70-79": (75, 1),
    "[70-80)": (75, 1), "70 to 79 years": (75, 1), "70s": (75, 1), "<18": (17, 1), "６０": (60, 0),
    "45 years": (45, 0), "045Y": (45, 0), "6 months": (0, 0), "30 mo": (2, 0),
    "1y 6m": (1, 0), "20 days": (0, 0), "18 months": (1, 0),
}  # fmt: skip
WORDS = [
    *(
        _ended(
            f"outcome {text}",
            outcome,
            outcome=text,
            counted={"unknown_outcome": 1} if outcome == "unknown" else None,
        )
        for outcome, texts in OUTCOMES.items()
        for text in texts
    ),
    _ended(
        "unknown destination, dead at the end", "died", outcome="X9", died_at="2025-03-03 21:20"
    ),
    case(
        "unknown destination within the horizon",
        stay(admitted_at=-90, discharged_at=-70, outcome="X9"),
        outcomes={at(-84): {"event_48h": None}},
    ),
    case("still patient", stay(discharged_at=-1, outcome="Still patient"), inpatient=IN_HOSPITAL),
    *(
        case(f"age {text}", stay(age=text), admission={"age": age, "age_masked": masked})
        for text, (age, masked) in AGES.items()
    ),
    case(
        "age in words", stay(age="elderly"), admission={"age": None}, counted={"unreadable_age": 1}
    ),
    *(
        case(
            f"unknown {column}",
            stay(**{column: "zz"}),
            admission={column: None},
            counted={f"unknown_{column}": 1},
        )
        for column in ("admission_type", "specialty")
    ),
    case(
        "unknown ethnicity",
        row("patients", ethnicity="Z9"),
        now={"ethnicity": None},
        counted={"unknown_ethnicity": 1},
    ),
    *(
        case(f"admission {status}", stay(status=status), inpatient={}, admission={})
        for status in ("planned", "Entered-in-error", "waiting list")
    ),
    case("admission arrived", stay(status="arrived"), inpatient=IN_HOSPITAL),
    case(
        "admission finished",
        stay(status="finished"),
        inpatient={},
        rejected={"outcome_without_time": 1},
    ),
    *(
        case(
            f"may be open: {column}",
            stay(**{column: "zz"}),
            inpatient={"set_aside_reason": reason},
            rejected={reason: 1},
        )
        for column, reason in [
            ("status", "unknown_status"),
            ("admitted_at", "unreadable_time"),
            ("discharged_at", "unreadable_time"),
        ]
    ),
    case(
        "has left, time unreadable",
        stay(discharged_at="zz", outcome="alive"),
        inpatient={},
        rejected={"unreadable_time": 1},
    ),
    case(
        "Total",
        stay(patient_id="1", admitted_at=None, age=None),
        inpatient={},
        rejected={"not_an_admission": 1},
    ),
    *(
        case(
            f"ended on {day}",
            stay(discharged_at=day),
            inpatient=shown,
            rejected={"ends_before_start": 1},
        )
        for day, shown in {
            "2025-11-01": {},
            "2000-01-01": {"set_aside_reason": "ends_before_start"},
        }.items()
    ),
    case(
        "unknown level of care",
        row("ward_stays", ward="A", started_at=-7, level_of_care="L2"),
        inpatient={"level_of_care": None, "stay_doubts": "level of care not known"},
    ),
    case("a ward named ICU", row("ward_stays", ward="Neuro SICU", started_at=-7), now={"icu": 1}),
    case(
        "a planned move",
        row("ward_stays", ward="A", started_at=-7),
        row("ward_stays", ward="B", started_at=-3, status="planned"),
        inpatient={"ward": "A"},
    ),
    case(
        "ventilation of an unknown status",
        row("interventions", kind="Mechanical ventilation", started_at=-7, status="zz"),
        inpatient={"stay_doubts": "an entry that may be ventilation or dialysis could not be read"},
        rejected={"unknown_status": 1},
    ),
]


def _also(name, **expected):
    """What should come of an admission that an earlier case delivers."""
    return case(name, stay(status="cancelled", admission_id=f"{name}."), **expected)


ONE_BED = [
    case(
        "readmitted, never discharged",
        other_stay("left open", admitted_at=-200 * DAY),
        other("left open", chart(-199 * DAY, oxygen_device="mask") + obs("urea", 9)),
        vitals(),
        inpatient=IN_HOSPITAL,
        now={"on_oxygen": 0, "urea_latest": 9},
        rejected={"admission_not_found": 1},
    ),
    _also("left open", inpatient={}, landmark_times=[], rejected={"overtaken_by_later_stay": 1}),
    case(
        "left open before a stay that has ended",
        stay(admitted_at=-200 * DAY),
        other_stay("since ended", admitted_at=-90, discharged_at=-20, outcome="alive"),
        inpatient={},
        rejected={"overtaken_by_later_stay": 1},
    ),
    case(
        "a day case within an open stay",
        stay(admitted_at=-10 * DAY),
        vitals(-3 * DAY),
        other_stay("day case", admitted_at=-30, discharged_at=-26, outcome="alive"),
        inpatient=IN_HOSPITAL,
    ),
    case(
        "charted long after a day case",
        stay(admitted_at=-20 * DAY),
        other_stay("old day case", admitted_at=-10 * DAY, discharged_at=-236, outcome="alive"),
        vitals(),
        inpatient=IN_HOSPITAL,
    ),
    case("venous saturation", obs("spo2", 60, specimen="Venous blood"), stored={}),
    case(
        "admitted twice",
        other_stay("first of two", admitted_at=-10 * DAY),
        other(
            "first of two",
            chart(-9 * DAY, **MASK)
            + chart(-3 * DAY, spo2=95)
            + row("ward_stays", ward="A", started_at=-9 * DAY)
            + dose("noradrenaline"),
        ),
        chart(spo2=90),
        inpatient={"ward": "A", "stay_doubts": "has two open admissions"},
        now={"sf_ratio_min": 150.0, "cardiovascular_support": 1},
    ),
    case(
        "open, and has since died",
        stay(admitted_at=-60),
        other_stay("died elsewhere", admitted_at=-40, discharged_at=-30, outcome="died"),
        inpatient={},
        admission={"outcome": "died", "ended_at": at(-30)},
    ),
    case(
        "opened after death",
        other_stay("died before", admitted_at=-90, discharged_at=-30, outcome="died"),
        inpatient={},
        rejected={"admitted_after_death": 1},
    ),
    case(
        "around a death",
        stay(admitted_at=-90, discharged_at=-58, outcome="alive"),
        other_stay("inner", admitted_at=-80, discharged_at=-60, outcome="died"),
        admission={"outcome": "died", "ended_at": at(-60)},
        outcomes={at(-84): {"event_48h": "death"}},
    ),
    case(
        "alive, with a death inside",
        stay(admitted_at=-90, discharged_at=-58, outcome="alive", died_at=-70),
        inpatient={},
        rejected={"contradictory_outcome": 1},
    ),
    case(
        "moved, then died",
        stay(admitted_at=-150, discharged_at=-80, outcome="alive"),
        other_stay("second hospital", admitted_at=-79.5, discharged_at=-74, outcome="died"),
        admission={"outcome": "died", "ended_at": at(-80), "spell_ended_at": at(-74)},
        outcomes={
            at(-144): {"event_48h": "censored"},
            at(-120): {"event_48h": "death", "hours_48h": 46},
            at(-96): {"event_48h": "death", "hours_48h": 22},
        },
    ),
    case(
        "moved on a mask",
        other_stay("first hospital", admitted_at=-150, discharged_at=-8, outcome="alive"),
        other("first hospital", chart(-140, **MASK)),
        vitals(spo2=90),
        now={"sf_ratio_min": 150.0, "on_oxygen": 1},
        admission={"set_on_oxygen": 1},
    ),
    _also("first hospital", admission={"outcome": None, "ended_at": at(-8)}, inpatient={}),
    case(
        "readmitted next day",
        other_stay("yesterday", admitted_at=-150, discharged_at=-30, outcome="alive"),
        other("yesterday", chart(-140, **MASK)),
        now={"on_oxygen": 0},
    ),
    case("moved today", other_stay("dated end", admitted_at=-150, discharged_at="2025-11-05")),
    _also("dated end", admission={"ended_at": at(-8)}, inpatient={}),
    case(
        "silent for weeks",
        stay(admitted_at=-40 * DAY),
        vitals(-38 * DAY),
        inpatient={"stay_doubts": "no entry of any kind for 38 days, so may have left"},
        landmark_times=[at(6 + day * DAY) for day in range(-40, -24)],
    ),
]

MERGES = [
    case(
        "survivor",
        row(
            "patients",
            patient_id="merged twice",
            merged_into="merged once",
            birth_date="1950-01-02",
        ),
        row("patients", patient_id="merged once", merged_into="survivor"),
        obs("creatinine", 100, -30 * DAY, patient_id="merged twice", admission_id=None),
        obs("creatinine", 200, patient_id="merged once"),
        obs("oxygen_device", "mask", patient_id="merged twice", admission_id=None),
        row("diagnoses", patient_id="merged once", code="I50", recorded_at=-7),
        admission={"aki_stage": 2, "age": 75},
        now={"on_oxygen": 1, "heart_disease": 1},
    ),
    case(
        "merged both ways",
        row("patients", merged_into="the other way"),
        row("patients", patient_id="the other way", merged_into="merged both ways"),
        obs("urea", 9, patient_id="the other way"),
        now={"urea_latest": 9},
    ),
    *(
        case(name, row("patients", merged_into="0"), inpatient={"patient_id": name})
        for name in ("filler 1", "filler 2")
    ),
    case(
        "laboratory 1", obs("urea", 9, observation_id="17", available_at=-1), now={"urea_latest": 9}
    ),
    case(
        "laboratory 2", obs("crp", 80, observation_id="17", available_at=0), now={"crp_latest": 80}
    ),
    case(
        "misfiled", obs("urea", 9, observation_id="18", available_at=-1), now={"urea_latest": None}
    ),
    case("refiled", obs("urea", 9, observation_id="18", available_at=0), now={"urea_latest": 9}),
]

CASES = TIMES + WORDS + ONE_BED + MERGES
