"""Deliveries as they really come, through the whole job."""

import gzip
import os
import shutil
import subprocess
import sys

import pytest

from orchestration.core.errors import BlockedError
from tests.e2e.job.wards import admission, day, observation, open_ward, rounds
from tests.sites import SiteUnderTest

ENDED = {"a1": "died", "a2": "died", "a3": "alive", "a4": "alive", "a5": "alive"}
HOSPITAL = "Hôpital Sainte-Thérèse"
RATE = "select news2_points from ward_board where admission_id = 'a9'"


def ended(name):
    return admission(name, discharged_at=day(1, -2), outcome=ENDED[name])


def rate(value):
    return [observation("a9", "respiratory_rate", value, day(1, -1))]


@pytest.fixture(scope="module")
def ward(tmp_path_factory, new_warehouse):
    """Five of the 30 have left. A rate of 8 is corrected to 30 by the next file of the same run."""
    site = SiteUnderTest.create(tmp_path_factory.mktemp("ward"), new_warehouse())
    open_ward(site, 1)
    site.deliver(observations=rate(8), admissions=[admission("a9", hospital=HOSPITAL)])
    site.deliver(observations=rate(30), admissions=list(map(ended, ENDED)))
    site.run_steps(day(1))
    return site


@pytest.fixture
def site(ward, tmp_path, postgres):
    return ward.copy(tmp_path / "site", postgres)


def census(site):
    return site.value("select count(*) from ward_board")


def test_a_correction_in_the_same_run_is_not_averaged(ward):
    # A rate of 30 scores 3. The mean, 19, would score 0.
    assert ward.value(RATE) == 3
    current = "from marts.landmark_features where admission_id = 'a9' and kind = 'current'"
    assert ward.value(f"select set_respiratory_rate {current}") == 30


def test_a_tidied_folder_changes_nothing_and_one_cancelled_death_goes_through(site):
    shutil.copytree(site.input, site.input / "archive", copy_function=shutil.copyfile)
    old = site.input / "admissions_001.csv"
    old.with_suffix(".csv.gz").write_bytes(gzip.compress(old.read_bytes()))
    old.unlink()
    (site.input / "admissions_x.txt").write_text(
        f"admission_id\tpatient_id\tadmitted_at\tage\na1\tpatient-a1\t{day(0, -3)}\t54\n"
    )
    for name in ("vitals.csv", "observations.xls", "admissions_notes.txt"):
        (site.input / name).write_text("Sent by the night team\n")
    for path in list(site.folder.glob("published/data/*.parquet"))[::3]:
        path.unlink()
    outcome = site.cli("run", "--as-of", day(1))
    assert outcome.status == 0, outcome.err
    assert "Read 1 rows from 1 new files" in outcome.out
    (note,) = [line for line in outcome.out.splitlines() if "match no table" in line]
    assert sorted(note.rstrip(".").partition(": ")[2].split(", ")) == [
        "admissions_notes.txt",
        "observations.xls",
        "vitals.csv",
    ]
    assert census(site) == 26
    assert site.value("select count(*) from marts.admission_features") == 30
    assert site.value("select count(*) from score_history where run_id = 1") > 0


@pytest.mark.parametrize(
    ("names", "counts"),
    [
        (["a3", "a4", "a5"], "3 ended stays and undo 0 deaths"),
        pytest.param(["a1", "a2"], "2 ended stays and undo 2 deaths", marks=pytest.mark.slow),
    ],
)
def test_a_load_that_reverses_several_outcomes_waits_to_be_accepted(site, names, counts):
    site.deliver(admissions=list(map(admission, names)))
    with pytest.raises(BlockedError, match=f"Load 2 would reopen {counts}"):
        site.run_steps(day(1))
    assert census(site) == 25
    assert "reversals-load-2" in site.cli("quality", "list").out
    accept = ("quality", "accept", "reversals-load-2", "--reason", "entered on the wrong ward")
    assert [site.cli(*accept).status for _ in range(2)] == [0, 2]
    site.run_steps(first="check")
    assert census(site) == 25 + len(names)


@pytest.mark.slow
def test_withdrawing_a_load_of_discharges_needs_no_acceptance(site):
    left = {"discharged_at": day(1, -1), "outcome": "died"}
    site.deliver(admissions=[admission(name, **left) for name in ("a6", "a7", "a8")])
    site.run_steps(day(1))
    assert site.cli("loads", "withdraw", 2, "--reason", "a test system's").status == 0
    site.run_steps(day(1))
    assert census(site) == 25


def test_a_withdrawal_survives_a_restore(site, tmp_path, new_warehouse):
    assert site.cli("backup", tmp_path / "backups/monday").status == 0
    site.deliver(observations=rate(16))
    site.run_steps(day(1))
    assert site.value(RATE) == 0
    assert site.cli("loads", "withdraw", 2, "--reason", "another patient's").status == 0
    shutil.copytree(site.input, tmp_path / "restored/input", copy_function=shutil.copyfile)
    shutil.rmtree(site.folder)

    restored, url = SiteUnderTest(tmp_path / "restored"), new_warehouse()
    options = ["--none-forgotten-since", *["--warehouse", url] * bool(url)]
    elsewhere = shutil.copytree(tmp_path / "backups/monday", tmp_path / "elsewhere")
    unsure = restored.cli("restore", elsewhere, *options)
    assert unsure.status == 2 and "--none-withdrawn-since" in unsure.err
    assert restored.cli("restore", tmp_path / "backups/monday", *options).status == 0
    restored.write("observations_009.csv", rounds(1, 1, ["a8"], {"heart_rate": 80}))
    run = restored.run(day(1))
    assert run.counts["files_loaded"] == 1
    assert run.notes == ["Not read, as they have been withdrawn: observations_004.csv."]
    assert restored.value(RATE) == 3
    assert "another patient's" in restored.cli("loads", "list").out


def test_a_copied_folder_cannot_write_until_it_adopts_the_warehouse(site, tmp_path, engine):
    copy = SiteUnderTest(shutil.copytree(site.folder, tmp_path / "copy"))
    if engine == "duckdb":
        assert copy.cli("adopt").status == 2
        return
    change = ("rewind", "--reason", "a write")
    assert site.cli(*change, day(0, 3)).status == 0
    refused = copy.cli("run", "--as-of", day(1))
    assert refused.status == 2 and "wardcast adopt" in refused.err
    assert site.value("select count(*) from runs") == 1
    renamed = SiteUnderTest(site.folder.rename(tmp_path / "renamed"))
    assert renamed.cli(*change, day(0, 2)).status == 0
    assert copy.cli("adopt").status == 0
    assert copy.cli(*change, day(0, 1)).status == 0
    assert "is a copy" in renamed.cli(*change, day(0)).err


@pytest.mark.parametrize(
    "locale",
    [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "ascii"}],
)
def test_accents_under_an_ascii_locale(ward, locale):
    program = [sys.executable, "-c", "from orchestration.cli import main; main()"]
    query = f"select hospital from ward_board where hospital = '{HOSPITAL}'"
    for form in ([], ["--csv"]):
        done = subprocess.run(
            [*program, "--site", ward.folder, "sql", query, *form],
            env=os.environ | locale,
            capture_output=True,
        )
        assert done.stdout.decode().splitlines()[-1:] == [HOSPITAL], done.stderr
