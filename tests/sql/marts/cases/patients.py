"""Stays, ages, outcomes and clocks, in Europe/London."""

from datetime import datetime

from tests.sql.marts.cases.case import at, case, obs, row, stay


def _ends(name, outcome, ended_at, /, **cells):
    return case(
        name,
        stay(admitted_at="2025-03-01 09:00", **cells),
        admission={"outcome": outcome, "ended_at": ended_at},
    )


TEN = datetime(2025, 3, 3, 10)
STAYS = [
    case(
        "results with no admission id",
        stay(admitted_at="2025-11-04 14:00"),
        obs("creatinine", 200, "2025-11-04 11:30", admission_id=None),
        obs("creatinine", 100, "2025-10-05 11:30", admission_id=None),
        obs("urea", 9, "2025-10-05 11:30", admission_id=None),
        admission={"first_creatinine": 200, "aki_stage": 2, "first_urea": None},
        counted={"outside_any_stay": 1},
    ),
    case(
        "unknown admission",
        obs("urea", 9, admission_id="other"),
        rejected={"admission_not_found": 1},
    ),
    _ends(
        "dies after going home",
        "alive",
        TEN,
        discharged_at=TEN,
        outcome="alive",
        died_at="2025-03-20 08:00",
    ),
    _ends(
        "dies after leaving, no outcome",
        "alive",
        TEN,
        discharged_at=TEN,
        died_at="2025-03-20 08:00",
    ),
    _ends(
        "death timed after discharge",
        "died",
        TEN,
        discharged_at=TEN,
        outcome="died",
        died_at="2025-03-03 10:20",
    ),
    _ends("death with no time", "died", TEN, discharged_at=TEN, outcome="died"),
    _ends("death before discharge", "died", TEN, discharged_at="2025-03-03 15:00", died_at=TEN),
    _ends("discharge with no outcome", "unknown", TEN, discharged_at=TEN),
    _ends(
        "discharge as a date",
        "alive",
        datetime(2025, 3, 4),
        discharged_at="2025-03-03",
        outcome="alive",
    ),
    _ends("death after the as-of time", None, None, discharged_at=1, outcome="died"),
    _ends("open until 9999", None, None, discharged_at="9999-12-31"),
    case(
        "two rows for one admission",
        row("admissions", admitted_at=-9, age=70),
        rejected={"conflicting_rows": 2},
        admission={},
        inpatient={"set_aside_reason": "conflicting_rows"},
    ),
    case("00123", stay(age=30), obs("urea", 3), now={"age": 30, "urea_latest": 3}),
    case("123", stay(age=40), obs("urea", 4), now={"age": 40, "urea_latest": 4}),
]

ETHNICITIES = {
    "White, not Hispanic": "white",
    "White - South African": "white",
    "White and Black Caribbean": "other",
    "Black African": "black",
    "Indian": "asian",
    "American Indian": "other",
    "Hispanic": "other",
    "Not stated": None,
}
PEOPLE = [
    case("age masked", stay(age=300), admission={"age": 90, "age_masked": 1}),
    case("age 97", stay(age=97), admission={"age": 97, "age_masked": 0}),
    case("age 126", stay(age=126), admission={"age": None}),
    case(
        "18 today",
        row("patients", birth_date="2007-11-05"),
        now={"age": 18, "ineligible_reason": None},
    ),
    case(
        "18 tomorrow",
        row("patients", birth_date="2007-11-06"),
        now={"ineligible_reason": "under 18"},
        landmark_times=[],
    ),
    *(
        case(f"ethnicity {text}", row("patients", ethnicity=text), now={"ethnicity": group})
        for text, group in ETHNICITIES.items()
    ),
]


def _followed(name, admitted_at, discharged_at, outcome, events):
    outcomes = {
        at(hours): {"event_48h": event, "hours_48h": time}
        for hours, (event, time) in events.items()
    }
    ending = stay(admitted_at=admitted_at, discharged_at=discharged_at, outcome=outcome)
    return case(name, ending, landmark_times=list(outcomes), outcomes=outcomes)


OUTCOMES = [
    _followed(
        "death at 48 hours",
        -126,
        -48,
        "died",
        {-120: ("censored", 48), -96: ("death", 48), -72: ("death", 24)},
    ),
    _followed("ECMO", -60, -50, "ecmo_transfer", {-54: ("ecmo_transfer", 4)}),
    _followed("horizon still open", -54, -20, "alive", {-48: ("discharge", 28), -24: (None, None)}),
    case("gone in six hours", stay(discharged_at=-2, outcome="died"), landmark_times=[]),
    case(
        "five hours in",
        stay(admitted_at=-5),
        now={"ineligible_reason": "in hospital for under six hours"},
    ),
    case(
        "end-of-life care, reversed",
        stay(admitted_at=-60),
        row("interventions", kind="end_of_life_care", started_at=-30, ended_at=-20),
        landmark_times=[at(-54), at(-6)],
        now={"ineligible_reason": None},
        inpatient={"end_of_life_care": 0},
    ),
    case(
        "end-of-life care, begun again",
        stay(admitted_at=-60),
        row("interventions", kind="end_of_life_care", started_at=-56, ended_at=-40),
        row("interventions", kind="end_of_life_care", started_at=-10, ended_at=5),
        landmark_times=[at(-30)],
        now={"ineligible_reason": "on end-of-life care"},
        inpatient={"end_of_life_care": 1},
    ),
]

CLOCKS = [
    case(
        "landmarks as the clocks go back",
        stay(admitted_at="2025-10-25 12:00", discharged_at="2025-10-27 12:00", outcome="alive"),
        # 18:00 in summer time, and then 17:00.
        landmark_times=[datetime(2025, 10, 25, 17), datetime(2025, 10, 26, 17)],
    ),
    *(
        case(
            f"local time {text}",
            stay(admitted_at=text),
            obs("urea", 5, text),
            admission={"admitted_at": datetime.fromisoformat(text), "first_urea": 5},
            counted={"clock_change": 2},
        )
        for text in ("2025-10-26 01:30", "2025-03-30 01:30")
    ),
    case(
        "time with an offset",
        stay(admitted_at="2025-10-26 01:30+01:00"),
        admission={"admitted_at": datetime(2025, 10, 26, 0, 30)},
        counted={},
    ),
    *(
        case(f"time {text}", obs("urea", 5, text), rejected={"unreadable_time": 1})
        for text in ("infinity", "2025-02-30 10:00", "2025-11-05 25:00", "soon")
    ),
    case("result dated today", obs("urea", 5, "2025-11-05"), now={"urea_latest": None}),
    case("result dated yesterday", obs("urea", 5, "2025-11-04"), now={"urea_latest": 5}),
    case("result 47 hours old", obs("urea", 5, -47), now={"urea_latest": 5}),
    case("result 48 hours old", obs("urea", 5, -48), now={"urea_latest": None}),
]

CASES = STAYS + PEOPLE + OUTCOMES + CLOCKS
