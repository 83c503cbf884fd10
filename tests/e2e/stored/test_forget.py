"""One ward's story on each engine: a run, a backup, an erasure, another run and a restore."""

import os
import shutil
from types import SimpleNamespace

import pytest

from orchestration.steps.access import writing
from orchestration.warehouse import connect
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.wards import admission, day, observation, rounds
from tests.e2e.stored.loads import forget
from tests.e2e.stored.searching import in_files, in_tables, stored, traces
from tests.postgres_server import programs_folder
from tests.sites import SiteUnderTest, command_line

# Every id of the patient holds this, and so does one of their values.
MARK = "Qz7Xw"
STAY, LATER_STAY, PATIENT = f"{MARK}1", f"{MARK}2", f"patient-{MARK}1"
OTHERS = ["a1", "a2", "a3"]
LEDGER = (
    "score_revisions",
    "admission_details",
    "admission_outcomes",
    "board_patients",
    "board_scores",
)


def first_delivery(names):
    started = {"started_at": day(0, -2)}
    return {
        "patients": [
            {"patient_id": f"patient-{name}", "sex": "female", "display_id": f"MRN-{name}"}
            for name in names
        ],
        "admissions": [admission(name) for name in names],
        "observations": rounds(0, 1, names)
        + [observation(name, f"code-{name}", f"note-{name}", day(0)) for name in names],
        "ward_stays": [{"admission_id": name, "ward": "Elm", **started} for name in names],
        "medications": [
            {"admission_id": name, "drug": f"drug-{name}", "given_at": day(0)} for name in names
        ],
        "diagnoses": [
            {"patient_id": f"patient-{name}", "code": "E11", "recorded_at": day(0)}
            for name in names
        ],
        "interventions": [
            {"patient_id": f"patient-{name}", "kind": "covid_vaccination", **started}
            for name in names
        ],
    }


def others_history(site):
    history = {
        table: stored(site, f"select * from ledger.{table} where admission_id like 'a_'")
        for table in LEDGER
    }
    history["terms"] = stored(
        site,
        "select * from ledger.score_terms where revision_id in"
        " (select revision_id from ledger.score_revisions where admission_id like 'a_')",
    )
    return {name: sorted(map(repr, rows)) for name, rows in history.items()}


@pytest.fixture(scope="module")
def story(tmp_path_factory, new_warehouse):
    root = tmp_path_factory.mktemp("forget")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{programs_folder()}{os.pathsep}{os.environ['PATH']}")
        site = SiteUnderTest.create(root / "site", new_warehouse())
        site.deliver(**first_delivery([STAY, *OTHERS]))
        with (site.input / "observations_001.csv").open("a") as file:
            file.write(f"{STAY},{PATIENT},a line that cannot be split\n")
        site.run_steps(day(1))
        seen = SimpleNamespace(site=site, root=root, published=contents(site))
        assert site.cli("report", "--out", site.folder / "reports" / "monday.html").status == 0
        (site.folder / "reports" / "sunday.html").write_text('<tr data-admission="a1">')
        for left in ("spill/duckdb_temp_storage-0.tmp", "tmpab12cd34/warehouse.duckdb"):
            (site.site.state_folder / left).parent.mkdir(exist_ok=True)
            (site.site.state_folder / left).write_text(PATIENT)
        # Losing the list of segments retires them all.
        (site.site.published_folder / "data" / "contents.json").unlink(missing_ok=True)
        with writing(site.site):
            pass
        assert site.cli("backup", root / "backup").status == 0

        seen.before = in_tables(site, MARK), in_files(site, MARK), others_history(site)
        seen.outcome = forget(site, PATIENT)
        seen.after = traces(site, MARK), others_history(site)
        seen.orphan_terms = stored(
            site,
            "select * from ledger.score_terms"
            " where revision_id not in (select revision_id from ledger.score_revisions)",
        )
        seen.board = site.rows("select admission_id from ward_board order by 1")
        seen.features = site.rows("select admission_id from marts.admission_features order by 1")
        seen.report = (site.folder / "reports" / "morning.html").read_text()

        again = first_delivery([STAY, *OTHERS])
        again["admissions"].append(admission(LATER_STAY, patient_id=PATIENT))
        again["ward_stays"].append({**again["ward_stays"][0], "admission_id": LATER_STAY})
        again["observations"] += rounds(2, 2, [STAY, *OTHERS])
        site.deliver(**again)
        site.run_steps(day(2))
        yield seen


def test_the_search_finds_the_patient_beforehand(story, engine):
    tables, files, _ = story.before
    raw = {f"raw.{name}" for name in first_delivery([STAY])}
    assert tables > raw | {f"ledger.{name}" for name in LEDGER} | {"marts.rejected_rows"}
    names = {path.name for path in files}
    assert names > {"morning.html", "monday.html", "duckdb_temp_storage-0.tmp"}
    if engine == "duckdb":
        assert story.site.site.duckdb_file in files
        assert any(name.endswith(".parquet") for name in names)
    else:
        assert "pg_stats" in tables
        assert sum(name.isdigit() for name in names) > len(raw)


def test_no_table_or_byte_holds_the_patient_afterwards(story):
    assert story.after[0] == set()
    assert story.orphan_terms == []


def test_other_patients_history_is_unchanged(story):
    assert all(story.before[2].values())
    assert story.after[1] == story.before[2]
    # The rebuild found nothing to revise.
    assert story.site.value("select max(revision) from score_history") == 1


def test_readers_go_on_without_the_patient_before_any_run(story):
    assert story.board == story.features == [{"admission_id": name} for name in OTHERS]
    assert "MRN-a1" in story.report
    assert (story.site.folder / "reports" / "sunday.html").exists()


def test_the_erasure_is_recorded_without_an_id(story):
    record = story.site.row("select * from erasures")
    # 32 vital signs, and one row more in each of seven tables.
    assert (record["patients"], record["admissions"], record["input_rows"]) == (1, 1, 39)
    assert record["made_by"] and record["made_at"] <= record["erased_at"]
    assert record["derived_rows"] > 0
    assert "Input rows: 39" in story.outcome.out


def test_the_next_run_rebuilds_and_keeps_the_patient_out(story):
    assert story.site.value("select rebuilds_everyone from runs where is_shown")
    assert story.site.value("select census from runs where is_shown") == len(OTHERS)
    assert traces(story.site, MARK) == set()


def test_rows_erased_or_kept_out_are_counted(story):
    rows = story.site.rows(
        "select table_name, row_count from input_accounts where run_id = 2"
        " and disposition = 'not_needed' and reason = 'forgotten'"
    )
    # The patients, medications, diagnoses and interventions came again in the very same files.
    assert {row["table_name"]: row["row_count"] for row in rows} == {
        **dict.fromkeys(["patients", "medications", "diagnoses", "interventions"], 1),
        **dict.fromkeys(["admissions", "ward_stays"], 1 + 2),
        "observations": 33 + 33 + 16,
    }


def test_the_key_is_private_and_not_in_the_warehouse(story):
    path = story.site.site.erasures_file
    key = path.read_text().split('"')[3]
    assert len(key) == 64 and path.stat().st_mode & 0o077 == 0
    assert traces(story.site, key) == {path}


def restored(story, new_warehouse, name, *options):
    site, url = SiteUnderTest(story.root / name), new_warehouse()
    outcome = site.cli(
        "restore", story.root / "backup", *options, *["--warehouse", url] * bool(url)
    )
    assert outcome.status == 0, outcome.err
    return site


def test_a_backup_restores_whole_at_another_path(story, new_warehouse):
    site = restored(story, new_warehouse, "whole", "--none-forgotten-since")
    assert_same(contents(site), story.published)
    assert site.cli("status").out and not site.input.exists()


def test_a_restore_erases_again_those_forgotten_since(story, new_warehouse):
    site = restored(story, new_warehouse, "again", "--erasures", story.site.site.erasures_file)
    assert traces(site, MARK) == set()
    assert others_history(site) == story.before[2]
    query = "select made_at, made_by, input_rows from erasures"
    assert site.rows(query) == story.site.rows(query)


@pytest.mark.slow
def test_a_restored_site_catches_up(story, new_warehouse):
    site = restored(story, new_warehouse, "later", "--erasures", story.site.site.erasures_file)
    shutil.copytree(story.site.input, site.input)
    site.run_steps(day(2))
    assert_same(contents(site), contents(story.site))


@pytest.mark.slow
def test_the_site_is_as_if_the_patient_had_never_come(story, new_warehouse):
    site = SiteUnderTest.create(story.root / "never", new_warehouse())
    site.deliver(**first_delivery(OTHERS))
    site.deliver(observations=rounds(2, 2, OTHERS))
    site.run_steps(day(2))
    expected, actual = contents(site), contents(story.site)
    # The line that could not be split is nobody's, and is still counted.
    for name in ("rejected_rows", "row_counts"):
        expected[name] = actual[name]
    assert_same(actual, expected)
    profile = "select * from staging.hourly_profile where feed = 'heart_rate' order by hour_number"
    assert [row[1:] for row in stored(story.site, profile)] == [
        row[1:] for row in stored(site, profile)
    ]


@pytest.mark.slow
def test_a_run_that_finds_more_of_their_rows_rebuilds(story, engine, request):
    server = request.getfixturevalue("postgres") if engine == "postgres" else None
    site = story.site.copy(story.root / "moved", server)
    lab = {"observation_id": "lab-1", "unit": "mg/L"}
    site.deliver(observations=[observation("a1", "crp", 250, day(2, -1), **lab)])
    site.run_steps(day(2))
    crp = "select crp_latest from marts.landmark_features where admission_id = 'a1'"
    crp += " and kind = 'current'"
    assert site.value(crp) == 250
    site.deliver(observations=[observation(STAY, "crp", 250, day(2, -1), **lab)])
    site.run_steps(day(2))
    assert site.value(crp) is None
    assert traces(site, MARK) == set()


def test_a_restore_must_be_told_of_erasures_and_replaces_nothing(story, engine):
    backup, new = story.root / "backup", story.root / "refused"
    untold = command_line("--site", new, "restore", backup)
    assert untold.status == 2 and "--erasures" in untold.err
    over = story.site.cli("restore", backup, "--none-forgotten-since")
    assert over.status == 2 and "already holds a site" in over.err
    other = story.root / "other.json"
    other.write_text(
        story.site.site.erasures_file.read_text().replace(story.site.site.settings.id, "1")
    )
    foreign = command_line("--site", new, "restore", backup, "--erasures", other)
    assert foreign.status == 2 and "another site's" in foreign.err
    assert command_line("--site", backup, "status").status == 2
    if engine == "postgres":
        in_use = command_line("--site", new, "restore", backup, "--none-forgotten-since")
        assert in_use.status == 1 and "empty database" in in_use.err
    assert not new.exists()


def test_a_backup_replaces_nothing_and_waits_for_no_writer(story):
    for folder in (story.root / "backup", story.site.folder / "inside"):
        assert story.site.cli("backup", folder).status == 2
    with writing(story.site.site):
        busy = story.site.cli("backup", story.root / "busy")
    assert busy.status == 1 and "Another wardcast command" in busy.err
    assert not list(story.root.glob("busy*"))


def test_a_lost_key_fails_the_run(story):
    site, aside = story.site, story.root / "erasures.json"
    site.site.erasures_file.rename(aside)
    outcome = site.cli("run", "--as-of", "latest")
    aside.rename(site.site.erasures_file)
    assert outcome.status == 1 and "erasures.json is missing" in outcome.err
    assert site.value("select last_run_status from data_status") == "failed"
    with connect(site.site) as warehouse:
        assert warehouse.value("select max(load_id) from {raw}.files") == 2
