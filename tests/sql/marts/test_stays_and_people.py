"""Stays and people, through a first load and then one that merges, moves and ends them."""

import pytest

from orchestration.warehouse import connect
from tests.sites import SiteUnderTest
from tests.sql.marts.cases.case import NOW, Results, at, case, chart, deliver, obs, row, stay
from tests.sql.marts.cases.stays import CASES, MASK, other_stay

MARTS = ("landmark_features", "landmark_outcomes", "admission_features", "inpatients", "row_counts")
ENDED = {"admitted_at": -900, "discharged_at": -800, "outcome": "alive"}
FIRST = [
    case(
        "renumbered",
        stay(patient_id="old number"),
        other_stay("kept by the old number", patient_id="old number", **ENDED),
        obs("oxygen_device", "mask", patient_id="old number", admission_id=None),
    ),
    case(
        "renamed",
        chart(-7, **MASK),
        obs("creatinine", 100, -700, admission_id=None),
        row("patients", birth_date="1950-01-02"),
    ),
    case("misfiled stay", obs("urea", 9), other_stay("own stay", **ENDED)),
    case("namesake", row("patients", birth_date="1950-01-02"), obs("urea", 9, admission_id=None)),
    case("long gone", stay(**ENDED), obs("creatinine", 100, -850)),
    case("merged later", obs("creatinine", 200)),
    case("unmerged", stay(**ENDED), row("patients", merged_into="left alone")),
    case("left alone", obs("urea", 9, patient_id="unmerged")),
    case("transferred", stay(admitted_at=-100, discharged_at=-1, outcome="alive")),
    case("one of two", obs("urea", 9, observation_id="shared")),
    case("no admission id", stay(admission_id=None)),
    case("no patient id", stay(patient_id=None)),
]
SECOND = [
    case("renumbered", now={"on_oxygen": 1}, inpatient={"patient_id": "renumbered"}),
    case(
        "renamed",
        stay(patient_id="real name"),
        obs("spo2", 90, 1),
        obs("creatinine", 200, 1, patient_id="real name"),
        now={"sf_ratio_min": 150.0, "patient_id": "real name", "age": 75},
        admission={"aki_stage": 2},
    ),
    case("misfiled stay", stay(patient_id="stranger"), now={"urea_latest": 9}),
    case(
        "namesake",
        stay(patient_id="born later"),
        row("patients", patient_id="born later", birth_date="1980-01-02"),
        now={"urea_latest": None},
    ),
    case(
        "merged later",
        row("patients", patient_id="long gone", merged_into="merged later"),
        admission={"aki_stage": 2},
    ),
    case(
        "unmerged",
        stay(**ENDED),
        row("patients", sex="male"),
        admission={"patient_id": "unmerged"},
        rejected={"admission_not_found": 1},
    ),
    case(
        "transferred",
        stay(admitted_at=-100, discharged_at=-1, outcome="alive"),
        other_stay("received", admitted_at=0, discharged_at=1, outcome="died"),
        admission={"outcome": "died"},
    ),
    case("two of two", obs("crp", 80, observation_id="shared"), now={"crp_latest": 80}),
]


def marts(site):
    with connect(site.site) as warehouse:
        rows = {name: warehouse.execute(f"select * from {{marts}}.{name}") for name in MARTS}
    return {name: sorted(map(str, rows[name])) for name in MARTS}


@pytest.fixture(scope="module")
def story(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), new_warehouse(), "Europe/London")
    deliver(site, CASES + FIRST)
    site.run_steps(f"{NOW}Z")
    first = Results(site)
    deliver(site, SECOND)
    site.run_steps(f"{at(2)}Z")
    return site, first, Results(site)


@pytest.mark.parametrize("each", CASES, ids=lambda each: each.name)
def test_case(story, each):
    story[1].check(each)


@pytest.mark.parametrize("each", SECOND, ids=lambda each: each.name)
def test_case_after_a_second_load(story, each):
    story[2].check(each)


def test_a_laboratory_keeps_its_result_when_another_uses_the_id(story):
    story[2].check(case("one of two", now={"urea_latest": 9}))


def test_the_board_has_one_bed_for_each_person_and_counts_those_without_an_id(story):
    board = story[0].frame("select admission_id, patient_id from {reporting}.ward_board")
    assert board["patient_id"].is_unique
    assert story[0].value("select unlisted_admissions from data_status") == 1
    assert "no patient id" in set(board["admission_id"])


def test_an_earlier_stay_s_score_is_followed_to_the_end_of_the_spell(story):
    died = story[0].rows(
        "select died from score_outcomes where admission_id = 'moved, then died'"
        " and model = 'dynamic_48h' order by prediction_time"
    )
    assert [row["died"] for row in died] == [0, 1, 1]


def test_the_run_reports_stays_that_contradict_each_other(story):
    failed = story[0].rows("select distinct check_name from quality_results where not passed")
    assert {"one_bed_each", "none_after_death", "open_stays_charted"} <= {
        row["check_name"] for row in failed
    }


def test_incremental_equals_full(story, engine, request, tmp_path):
    server = request.getfixturevalue("postgres") if engine == "postgres" else None
    site = story[0].copy(tmp_path / "site", server)
    incremental = marts(site)
    site.run_steps(f"{at(2)}Z", last="build", full_refresh=True)
    assert marts(site) == incremental


def test_a_broken_line_is_counted_for_as_long_as_it_is_delivered(duckdb_sites):
    site = duckdb_sites.new()
    deliver(site, [case("sound", obs("urea", 9))])
    broken = f"b,b,{at(-8)},St Mary, Leeds"
    shown = []
    for day, second_line in enumerate([broken, broken, f"b,b,{at(-8)},Leeds"]):
        lines = ["admission_id,patient_id,admitted_at,hospital", second_line]
        lines += [f"a,a,{at(-8)},Ward {day}", "(2 rows)"]
        (site.input / f"admissions_9{day}.csv").write_text("\n".join(lines) + "\n")
        site.run_steps(NOW)
        shown.append(site.value("select unlisted_admissions from data_status"))
        report = site.folder / "report.html"
        assert site.cli("report", "--out", report).status == 0
        assert ("Patients who cannot be shown" in report.read_text()) == bool(shown[-1])
    assert shown == [1, 1, 0]
