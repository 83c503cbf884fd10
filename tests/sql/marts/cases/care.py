"""Diagnoses, drugs and other treatments."""

from tests.sql.marts.cases.case import at, case, diagnosis, dose, row, stay
from tests.sql.marts.reference.constants import CARDIOVASCULAR_DRUGS, COMORBIDITIES


def _flags(*names):
    return {name: name in names for name in COMORBIDITIES}


LISTED = {code for codes in COMORBIDITIES.values() for code in codes}
UNLISTED = [
    code
    for letter in "BCDEFGIJKN"
    for number in range(100)
    if (code := f"{letter}{number:02}") not in LISTED
]


def _lists_of(code):
    return [name for name, codes in COMORBIDITIES.items() if code in codes]


DIAGNOSES = [
    *(
        case(f"ICD {code}", diagnosis(f"{code}1"), now=_flags(*_lists_of(code)))
        for code in sorted(LISTED)
    ),
    case(
        "ICD codes in no list",
        *map(diagnosis, [*UNLISTED, "N18.0", "N18.7", "F10.2", "F19.9"]),
        now=_flags(),
    ),
    case(
        "heart failure spelt three ways",
        *map(diagnosis, ["I50.9", "I509", " i50.9 ", ""]),
        now=_flags("heart_disease"),
        rejected={"missing_value": 1},
    ),
    case(
        "cancelled diagnosis", diagnosis("I10"), diagnosis("I10", status="cancelled"), now=_flags()
    ),
    case("diagnosis dated today", diagnosis("I10", "2025-11-05"), now=_flags()),
    case(
        "diagnosis between landmarks",
        stay(admitted_at=-31),
        diagnosis("J45", -2),
        landmarks={at(-25): {"asthma": 0}, at(-1): {"asthma": 1}},
    ),
]

STEROIDS = {
    "dexamethasone 6": (1, dose("Dexamethasone", 6)),
    "dexamethasone 5.9": (0, dose("Dexamethasone", 5.9)),
    "dexamethasone in µg": (1, dose("dexamethasone sodium phosphate", 6000, unit="mcg")),
    "prednisolone 30": (1, dose("prednisolone", 30, route="oral")),
    "prednisolone 29": (0, dose("prednisolone", 29, route="oral")),
    "hydrocortisone 0.1 g": (1, dose("hydrocortisone", 0.1, unit="g")),
    "hydrocortisone 99": (0, dose("hydrocortisone", 99)),
    "methylprednisolone 1": (1, dose("methylprednisolone", 1)),
    "two doses in a day": (1, dose("dexamethasone", 3, -24.9) + dose("dexamethasone", 3)),
    "two daily doses": (0, dose("dexamethasone", 3, -25) + dose("dexamethasone", 3)),
    "two steroids": (0, dose("dexamethasone", 5) + dose("prednisolone", 25)),
    "steroid days ago": (1, dose("dexamethasone", 6, -70)),
    "steroid not given": (0, dose("dexamethasone", 6, status="cancelled")),
    "steroid held": (0, dose("dexamethasone", 6, status="Not given")),
    "steroid dated today": (0, dose("dexamethasone", 6, "2025-11-05")),
    "steroid dated yesterday": (1, dose("dexamethasone", 6, "2025-11-04")),
    **{
        f"steroid {form}": (0, dose(f"Hydrocortisone {form}", 100, route=None))
        for form in ("cream", "ointment", "mouthwash", "eye drops", "ear drops")
    },
}
SUPPORT = {
    **{drug: (1, dose(drug.title())) for drug in CARDIOVASCULAR_DRUGS},
    "intramuscular adrenaline": (0, dose("adrenaline", route="im")),
    "vasopressor 23 hours ago": (1, dose("noradrenaline", hours=-23)),
    "vasopressor 24 hours ago": (0, dose("noradrenaline", hours=-24)),
}
SPELLS = {
    "ended 23 hours ago": (1, -50, -23),
    "ended 24 hours ago": (0, -50, -24),
    "open": (1, -50, None),
    "open until 9999": (1, -50, "9999-12-31"),
    "starts later": (0, 1, 5),
    "dated today": (0, "2025-11-05", None),
    "ended on the date that it began": (1, "2025-11-04 15:00", "2025-11-04"),
}
TREATMENTS = [
    *(
        case(name, stay(admitted_at=-80), rows, now={column: flag})
        for column, table in {"steroid": STEROIDS, "cardiovascular_support": SUPPORT}.items()
        for name, (flag, rows) in table.items()
    ),
    *(
        case(
            f"spell {name}",
            stay(admitted_at=-80),
            row("ward_stays", ward="ICU", level_of_care="icu", started_at=start, ended_at=end),
            row("interventions", kind="invasive_ventilation", started_at=start, ended_at=end),
            row("interventions", kind="renal_replacement", started_at=start, ended_at=end),
            now={"icu": flag, "invasive_ventilation": flag, "renal_replacement": flag},
        )
        for name, (flag, start, end) in SPELLS.items()
    ),
    case("steroid with no dose", dose("prednisolone", None), rejected={"unreadable_dose": 1}),
    case(
        "ventilation outside any stay",
        row("interventions", kind="invasive_ventilation", started_at=-500, admission_id=None),
        now={"invasive_ventilation": 0},
        counted={"outside_any_stay": 1},
    ),
    *(
        case(
            f"vaccinated {day}",
            row("interventions", kind="covid_vaccination", started_at=day),
            admission={"covid_vaccinated": flag},
        )
        for day, flag in {"2025-11-04": 1, "2025-11-05": 0}.items()
    ),
]

CASES = DIAGNOSES + TREATMENTS
