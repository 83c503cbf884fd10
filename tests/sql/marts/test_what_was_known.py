"""A COVID-19 site, run at 08:00 and again at 12:00 with a full refresh.

Its laboratory takes 90 minutes, and it has its own list of dementia codes.
"""

import pytest

from tests.sites import SiteUnderTest
from tests.sql.marts.cases.case import (
    Results,
    at,
    case,
    deliver,
    diagnosis,
    obs,
    row,
    stay,
    vitals,
)
from tests.unit.scoring.invented_releases import invented

EIGHT, NOON = at(-4), at(0)
# The first landmark falls at 08:00.
INPATIENT = (
    stay(admitted_at=-10) + obs("sars_cov_2", "positive", -10) + vitals(-9, oxygen_device="air")
)
NO_COVID = "no positive test or diagnosis of COVID-19"


def _seen(name, rows, term, at_eight, at_noon):
    return case(name, INPATIENT, rows, landmarks={EIGHT: {term: at_eight}}, now={term: at_noon})


def _positive(hours, **cells):
    return obs("sars_cov_2", "positive", hours, **{"available_at": hours} | cells)


SEEN = [
    _seen(
        "late lactate",
        obs("lactate", 4, -4.5, available_at="2025-11-05 09:10"),
        "lactate_latest",
        None,
        4,
    ),
    _seen(
        "corrected potassium",
        obs("potassium", 6.8, -6, available_at=-5),
        "potassium_latest",
        6.8,
        4.1,
    ),
    _seen(
        "pulse stored early",
        obs("heart_rate", 150, -3, available_at="2025-11-05 07:50"),
        "heart_rate_max",
        70,
        150,
    ),
    _seen("within the laboratory delay", obs("lactate", 4, -5.4), "lactate_latest", None, 4),
    _seen("after the laboratory delay", obs("lactate", 4, -5.5), "lactate_latest", 4, 4),
    _seen(
        "reported before the delay", obs("lactate", 4, -5, available_at=-4), "lactate_latest", 4, 4
    ),
    _seen("no delay at the bedside", obs("heart_rate", 150, -4), "heart_rate_max", 150, 150),
    _seen(
        "cancelled result",
        obs("lactate", 4, -8, observation_id="x")
        + row("observations", observation_id="x", status="cancelled", available_at=-2),
        "lactate_latest",
        4,
        None,
    ),
]
COHORTS = [
    case(
        "U07.1 with no time",
        stay(admitted_at=-300, discharged_at=-60, outcome="alive"),
        vitals(-299),
        diagnosis("U07.1", None),
        landmark_times=[],
        admission={"covid_19": 0, "has_covid": 0, "isaric_4c_ineligible_reason": NO_COVID},
    ),
    case("U07.2", diagnosis("U07.2"), landmark_times=[], now={"ineligible_reason": NO_COVID}),
    *(case(code, diagnosis(code), landmark_times=[at(-2)]) for code in ("U07.1", "B34.2", "B97.2")),
    case("test 14 days before", _positive(-8 - 336, admission_id=None), landmark_times=[at(-2)]),
    case("test earlier still", _positive(-8 - 337, admission_id=None), landmark_times=[]),
    case(
        "test reported late",
        stay(admitted_at=-60),
        _positive(-60, available_at=-29),
        landmark_times=[at(-6)],
    ),
    case(
        "test at 240 hours",
        stay(admitted_at=-270),
        _positive(-30, available_at=-25),
        landmark_times=[at(-24), at(0)],
        admission={"is_nosocomial": 0},
    ),
    case(
        "test at 241 hours",
        stay(admitted_at=-270),
        _positive(-29, available_at=-25),
        landmark_times=[at(-25), at(-1)],
        admission={"is_nosocomial": 1},
    ),
    case(
        "second stay with COVID-19",
        row("admissions", admission_id="first", admitted_at=-900, discharged_at=-800),
        _positive(-900, admission_id="first"),
        _positive(-8),
        landmark_times=[],
        now={"ineligible_reason": "not the first stay with COVID-19"},
    ),
    *(
        case(
            f"site's list and {code}",
            diagnosis(code),
            now={"dementia": dementia, "diabetes": code == "E11"},
        )
        for code, dementia in {
            "F00.1": 1,
            "F02": 1,
            "G30.1": 1,
            "G30.9": 0,
            "F03": 0,
            "E11": 0,
        }.items()
    ),
]
TERMS = ("lactate_latest", "potassium_latest", "heart_rate_max")


@pytest.fixture(scope="module")
def site(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(
        tmp_path_factory.mktemp("site"),
        new_warehouse(),
        population="covid",
        input={"laboratory_delay_minutes": 90},
    )
    site.edit_settings("[code_lists]", '[code_lists]\ndementia = ["F00-F02", "G301"]')
    terms = [*TERMS, "lactate_latest_not_recorded", "potassium_latest_not_recorded"]
    parameters = {"horizon_hours": 48, "baseline_hazard": 0.02}
    site.promote(invented("dynamic_48h", dict.fromkeys(terms, 0.01), parameters))
    deliver(site, SEEN + COHORTS)
    site.run_steps(EIGHT)
    correction = case("corrected potassium", obs("potassium", 4.1, -6, available_at=-2))
    site.deliver(observations=[dict(correction.tables())["observations"]])
    site.run_steps(NOON, full_refresh=True)
    return site


@pytest.fixture(scope="module")
def results(site):
    return Results(site)


@pytest.mark.parametrize("case", SEEN + COHORTS, ids=lambda case: case.name)
def test_features(results, case):
    results.check(case)


@pytest.mark.parametrize("case", SEEN, ids=lambda case: case.name)
def test_scores_use_what_was_known_and_need_no_revision(site, case):
    ((term, at_noon),) = case.expected["now"].items()
    at_eight = case.expected["landmarks"][EIGHT][term]
    rows = site.rows(
        "select kind, prediction_time, revision, value from reporting.score_inputs"
        " where admission_id = :id and model = 'dynamic_48h' and term = :term order by 1, 2",
        id=case.name,
        term=term,
    )
    assert [(*list(row.values())[:3], row["value"] or None) for row in rows] == [
        ("current", EIGHT, 1, at_eight),
        ("current", NOON, 1, at_noon),
        ("landmark", EIGHT, 1, at_eight),
    ]
