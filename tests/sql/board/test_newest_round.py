"""An incomplete or unreadable round of vital signs, as the board, the review and the pages give it.

Each patient is on day 6, and had a complete round that scored 0, on air, five hours earlier.
"""

import html
import re
from datetime import datetime, timedelta

import pytest

from orchestration.pages.reports.morning import REPORT_FILE
from tests.e2e.job.wards import NORMAL, observation
from tests.sql.board import story

NOW = datetime(2025, 3, 10, 7)
SHOCKED = {
    **{"respiratory_rate": 36, "heart_rate": 150, "systolic_bp": 65, "spo2": 80},
    "alertness": "unresponsive",
}
NEWS2_9 = {"respiratory_rate": 26, "heart_rate": 135, "spo2": 93, "temperature": 38.5}
BLOODS = {"urea": 5, "crp": 40, "potassium": 4, "sodium": 140, "creatinine": 80}
ENDED = {"admission_id": "ended", "admitted_at": "2025-01-01 09:00:00", "outcome": "alive"}
ENDED |= {"discharged_at": "2025-01-03 09:00:00"}
UNITS = {"urea": "mmol/L", "crp": "mg/L", "creatinine": "umol/L", "lactate": "mmol/L"}


def ago(hours):
    return NOW - timedelta(hours=hours)


def whole(**changes):
    return {code: value for code, value in (NORMAL | changes).items() if value is not None}


def unwell(**changes):
    return whole(oxygen_device=None, **changes)


# What is wrong with each patient's newest SpO2.
MISFILED = {
    "bad time": {"observed_at": "2062-01-01 00:00:00"},
    "placeholder": {"observed_at": "1900-01-01 00:00:00"},
    "last year": {"observed_at": ago(365 * 24)},
    "no patient": {"patient_id": None},
    "wrong patient": {"patient_id": "somebody else"},
    "old admission": {"admission_id": "ended"},
}
# By patient and hours ago, what is charted in place of, or besides, the usual rounds.
CHARTS = {
    "sound": {},
    "seven": {0: {"respiratory_rate": 24, "heart_rate": 125, "spo2": 92, "systolic_bp": 105}},
    "shocked": {0: SHOCKED},
    "no anchor": {0: SHOCKED | {"respiratory_rate": None}},
    "hidden by a lone reading": {2: SHOCKED, 0: {"temperature": 37}},
    "no temperature": {0: whole(temperature=None)},
    "recheck": {2: whole(), 0: {"temperature": 37}},
    "worse recheck": {2: whole(), 0: {"heart_rate": 115}},
    "2L": {0: unwell(oxygen_flow="2L")},
    "2 L/min": {0: unwell(oxygen_flow="2 L/min")},
    "on oxygen, unnamed": {0: whole(oxygen_device="on oxygen")},
    "Optiflow": {0: whole(oxygen_device="Optiflow")},
    "reservoir": {0: whole(oxygen_device="Reservoir mask 15L")},
    "84%": {0: whole(spo2="84%")},
    "pain": {0: whole(alertness="Responds to pain")},
    "RA": {2: unwell(oxygen_flow=4), 0: unwell(oxygen_flow="RA")},
    "unreadable oxygen": {0: whole(oxygen_device="the big one")},
    "air with a flow": {0: whole(oxygen_flow=4)},
    "3T": {0: whole(alertness=None, gcs="3T")},
    "alert with GCS 6": {0: whole(gcs=6)},
    "unrecordable": {0: whole(systolic_bp="unrecordable")},
    "impossible": {0: whole(heart_rate=900)},
    "read since": {2: whole(heart_rate=900), 0: whole()},
    **{name: {0: {}} for name in MISFILED},
    "beside a number": {},
    "expired": {13: whole(**SHOCKED), 5: {}, 0: {}},
    "oxygen, then a recheck": {
        **{2: whole(respiratory_rate=22, heart_rate=115, temperature=38.5)},
        **{1.2: {"oxygen_device": "mask"}, 0: {"temperature": 38.5}},
    },
    "restarted": {3: {"oxygen_device": "mask"}, 2: {"fio2": 21}, 0: whole(oxygen_device="mask")},
    "early recheck": {4.2: {"temperature": 37}, 0: {}},
    "after a lone reading": {41: {}, 29: {"temperature": 37}, 0: whole(**NEWS2_9)},
    "60 litres": {0: unwell(oxygen_flow=60, fio2=80)},
    **{name: {} for name in ("untimed dose", "untimed move", "ECMO", "ventilated in 2062")},
    "comfort ended": {0: SHOCKED | {"temperature": 38.5}},
    "overnight": {29: whole(respiratory_rate=22), 0: whole(**NEWS2_9)},
    "recovered": {17: whole(**NEWS2_9)},
    "noradrenaline": {},
    "ventilated": {},
    "critical bloods": {3: {"potassium": 7.1, "lactate": 6.5}},
    "old potassium": {70: {"potassium": 7.1}},
    "haemolysed": {4: {"potassium": 5.8}, 3: {"potassium": "haemolysed"}},
    "on oxygen": {0: whole(oxygen_device="nasal_cannula", oxygen_flow=2)},
    "air assumed": {},
}


def _observations(name):
    chart = {hours: whole() for hours in range(5, 150, 12)} | {0: whole()}
    chart |= {140: BLOODS, 110: BLOODS, 40: BLOODS, 4: BLOODS} | CHARTS[name]
    if name == "old potassium":
        chart[40] = chart[4] = BLOODS | {"potassium": None}
    for hours, values in chart.items():
        for code, value in values.items():
            if value is not None and (name, code) != ("air assumed", "oxygen_device"):
                yield observation(name, code, value, ago(hours), unit=UNITS.get(code))


def charted_ward(sites):
    site = sites.new(demo=True)
    ids = {name: {"admission_id": name, "patient_id": f"patient-{name}"} for name in CHARTS}
    care = {"kind": "end_of_life_care", "started_at": ago(30), "ended_at": ago(9)}
    site.deliver(
        admissions=[each | {"admitted_at": ago(150), "age": 60} for each in ids.values()]
        + [{"admission_id": "set aside", "patient_id": "other", "admitted_at": None}]
        + [ids["old admission"] | ENDED],
        ward_stays=[{"admission_id": name, "ward": "Ash", "started_at": ago(150)} for name in ids]
        + [{"admission_id": "untimed move", "ward": "ICU", "started_at": "1900-01-01 00:00:00"}],
        observations=[row for name in CHARTS for row in _observations(name)]
        + [observation(name, "spo2", 70, ago(1)) | fault for name, fault in MISFILED.items()]
        + [observation("beside a number", "systolic_bp", "unrecordable", NOW)],
        interventions=[
            ids["comfort ended"] | care,
            ids["ventilated"] | care | {"kind": "invasive_ventilation"},
            ids["ECMO"] | care | {"kind": "a new machine"},
            ids["ventilated in 2062"]
            | {"kind": "invasive_ventilation", "started_at": "2062-03-10 01:00:00"},
        ],
        medications=[
            {"admission_id": "noradrenaline", "drug": "noradrenaline", "given_at": ago(2)},
            {"admission_id": "untimed dose", "drug": "noradrenaline", "given_at": None},
        ],
    )
    story.run_once_validated(site, NOW)
    return site


@pytest.fixture(scope="module")
def site(sites):
    return sites.shared(charted_ward)


@pytest.fixture(scope="module")
def board(site):
    return {row["admission_id"]: row for row in site.rows("select * from ward_board")}


@pytest.mark.parametrize(
    ("name", "at_least", "priority", "doubts"),
    [
        ("sound", 0, "low", None),
        ("seven", 7, "high", "no consciousness or temperature in the newest round"),
        ("shocked", 15, "high", "no temperature in the newest round"),
        ("no anchor", 12, "high", "no respiratory rate or temperature in the newest round"),
        ("hidden by a lone reading", 15, "high", None),
        ("no temperature", 0, "partly_scored", "no temperature in the newest round"),
        ("recheck", 0, "low", None),
        ("worse recheck", 2, "partly_scored", "no respiratory rate, SpO2, systolic pressure, .*"),
        ("2L", 2, "low", None),
        ("2 L/min", 2, "low", None),
        ("on oxygen, unnamed", 2, "low", None),
        ("Optiflow", 2, "low", None),
        ("reservoir", 2, "low", None),
        ("84%", 3, "raised", None),
        ("pain", 3, "raised", None),
        ("RA", 0, "low", None),
        ("unreadable oxygen", 2, "partly_scored", "the oxygen entry could not be read, .*"),
        ("air with a flow", 2, "partly_scored", "air was charted with an oxygen flow, .*"),
        ("3T", 3, "raised", "part of the GCS could not be tested"),
        ("alert with GCS 6", 3, "raised", None),
        ("unrecordable", 0, "raised", "systolic pressure could not be read"),
        ("impossible", 0, "raised", "pulse had an impossible value"),
        ("read since", 0, "low", None),
        ("bad time", 0, "partly_scored", "SpO2 had a time in the future"),
        ("placeholder", 0, "partly_scored", "SpO2 had no real time"),
        ("last year", 0, "partly_scored", "SpO2 dated long before admission"),
        (
            "no patient",
            None,
            "partly_scored",
            "SpO2 filed under another patient's number, or none.*",
        ),
        ("wrong patient", None, "partly_scored", "SpO2 filed under another patient's number.*"),
        ("beside a number", 0, "raised", "systolic pressure could not be read"),
        ("expired", None, "high", "the last reading of each item gives NEWS2 15; no vital .*"),
        ("oxygen, then a recheck", 3, "high", "the last reading of each item gives NEWS2 7"),
        ("restarted", 2, "low", None),
        ("early recheck", 0, "low", None),
        ("untimed dose", 0, "partly_scored", "a dose of a vasopressor could not be read"),
        ("untimed move", 0, "partly_scored", "a ward move could not be read"),
        ("ECMO", 0, "partly_scored", "an entry that may be ventilation or dialysis .*"),
        ("ventilated in 2062", 0, "partly_scored", "an entry that may be ventilation .*"),
        ("old admission", None, "partly_scored", "SpO2 filed under another admission; .*"),
        ("comfort ended", 16, "high", None),
        ("air assumed", 0, "partly_scored", "oxygen not charted, so air is assumed"),
    ],
)
def test_what_is_known_still_counts(board, name, at_least, priority, doubts):
    row = board[name]
    assert (row["news2_at_least"], row["priority"]) == (at_least, priority)
    assert re.fullmatch(doubts or "", row["doubts"] or ""), row["doubts"]


def test_oxygen_is_never_taken_for_air(board):
    names = ["unreadable oxygen", "air with a flow", "air assumed", "RA"]
    assert [board[name]["on_oxygen"] for name in names] == [1, 1, None, 0]


def test_the_greater_figure_orders_the_board_and_has_its_own_age(board):
    first = sorted(board.values(), key=lambda row: row["sort_order"])[:9]
    assert [row["news2_shown"] for row in first] == [None, 16, 15, 15, 12, 9, 9, 7, 5]
    shown = {name: (row["news2_shown_text"], row["news2_age_hours"]) for name, row in board.items()}
    assert board["shocked"]["news2_points"] == 0
    assert shown["shocked"] == ("at least 15, no temperature", 0)
    assert shown["no temperature"] == ("0", 5)


def test_a_rise_in_news2_is_getting_sicker(board, site):
    row = board["overnight"]
    assert (row["dynamic_48h_trend"], row["is_getting_sicker"]) == ("steady", True)
    assert (row["news2_before"], row["news2_change_text"]) == (2, "up from 2")
    assert (board["sound"]["news2_trend"], board["no temperature"]["news2_trend"]) == (
        "steady",
        None,
    )
    assert {name for name, row in board.items() if row["is_getting_sicker"]} == {
        *("seven", "shocked", "no anchor", "hidden by a lone reading", "comfort ended"),
        *("overnight", "84%", "pain", "3T", "alert with GCS 6"),
        *("after a lone reading", "oxygen, then a recheck"),
    }
    assert site.value("select sum(risk_rising) from ward_summary where is_shown") == 12


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("overnight", "high priority; high NEWS2 in the last 24 hours"),
        ("pain", "getting sicker"),
        ("recovered", "high NEWS2 in the last 24 hours"),
        ("noradrenaline", "a vasopressor or inotrope in the last 24 hours"),
        ("ventilated", "ventilated in the last 24 hours"),
        ("60 litres", "high-level oxygen or assisted breathing in the last 24 hours"),
        ("Optiflow", "high-level oxygen or assisted breathing in the last 24 hours"),
        ("critical bloods", "critical lactate and potassium in the last 24 hours"),
        ("no temperature", "in doubt about their present state"),
    ],
)
def test_the_review_leaves_out_the_unstable(board, name, reason):
    row = board[name]
    assert (row["review_status"], row["review_reason"]) == ("left_out", reason)
    assert row["review_rank"] is None


def test_the_review_cautions_of_milder_things_and_says_what_it_did_not_check(site):
    review = {row["admission_id"]: row for row in site.rows("select * from discharge_review")}
    assert sorted(row["rank"] for row in review.values()) == list(range(1, len(review) + 1))
    names = ["sound", "on oxygen", "old potassium", "haemolysed"]
    assert [review[name]["cautions"] for name in names] == [
        *(None, "on oxygen; rising NEWS2"),
        *("potassium 7.1, not repeated", "potassium 5.8; potassium could not be read"),
    ]
    assert (
        review["sound"]["not_checked"]
        == "haemoglobin, platelets and lactate (no result in 48 hours)"
    )


def test_an_admission_that_was_set_aside_is_counted_as_one_who_cannot_be_shown(site, board):
    assert board["set aside"]["doubts"].startswith("the admission's record was set aside")
    assert site.value("select sum(set_aside) from ward_summary where is_shown") == 1
    page = (site.folder / REPORT_FILE).read_text(encoding="utf-8")
    assert 'cannot be shown: <span id="set-aside">1<' in page


def test_the_report_and_explain_give_the_newest_round_in_place_of_the_older_total(site):
    page = (site.folder / REPORT_FILE).read_text(encoding="utf-8")
    row = re.search(r'<tr id="[^"]+" data-admission="shocked".*?</details>', page, re.S)[0]
    text = " ".join(html.unescape(re.sub("<[^>]+>", "", row)).split())
    assert re.search(r"at least 15, no temperature \w{3} \d\d:\d\d ▲ up from 0", text)
    assert "In doubt: no temperature in the newest round" in text
    assert "NEWS2: respiratory rate 36 /min" in text
    assert "0 points" not in text
    explained = site.cli("explain", "shocked").out
    assert "at least 15, no temperature" in explained and "0 points" not in explained
