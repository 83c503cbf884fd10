"""What raises an alert when cron starts the job, and what monitors see."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from unittest import mock

import pytest

from orchestration.core.times import now
from tests.e2e.job.serving import deliver_recent_patient, wait_for
from tests.e2e.job.wards import admission, day, observation
from tests.sites import SiteUnderTest
from tests.sql.quality.days import sound


@contextmanager
def days_later(days):
    with mock.patch("orchestration.admin.alerts.health.now", lambda: now() + timedelta(days=days)):
        yield


def monitor(site):
    outcome = site.cli("status", "--json")
    document = json.loads(outcome.out)
    assert outcome.status == site.cli("status", "--check").status == (0 if document["ok"] else 1)
    return document


def test_each_problem_is_alerted_once_and_so_is_the_recovery(tmp_path, hook):
    # Midday on the site's clocks, so that no deadline passes during the test.
    zone = f"Etc/GMT{now().hour - 12:+}"
    site = SiteUnderTest.create(tmp_path, None, zone, alerts={"webhook": True, "name": "North"})

    def new_alerts():
        assert site.cli("alerts", "check").status == 0
        assert "planted" not in str(hook.received)
        reasons, hook.received = hook.reasons, []
        return reasons

    assert monitor(site)["problems"] == ["overdue", "never_run"]
    site.deliver(
        admissions=[admission("planted")],
        observations=[observation("planted", "heart_rate", 80, day(0))],
    )
    assert site.cli("run").status == 1
    assert hook.received[0]["text"].startswith("wardcast, North: The last run was blocked")
    assert new_alerts() == [["blocked", "overdue"]]
    assert site.cli("status").status == 0

    deliver_recent_patient(site, "planted")
    assert site.cli("run").status == 0
    # The site sends a pulse and nothing else, so its patient can have no NEWS2.
    assert new_alerts() == [["recovered"], ["withheld"]]
    assert monitor(site)["problems"] == ["withheld"]
    assert site.cli("alerts", "acknowledge", "withheld").status == 0
    assert new_alerts() == []
    document = monitor(site)
    assert document["acknowledged"] == ["withheld"]
    assert (document["ok"], document["run_id"], round(document["age_hours"])) == (True, 2, 1)
    assert site.cli("run", "--as-of", "yesterday").status == 2
    assert new_alerts() == []

    for days, expected in [(0.7, []), (1, [["overdue"]]), (1.7, []), (2, [["overdue"]])]:
        with days_later(days):
            assert new_alerts() == expected
    with days_later(2):
        assert "a publication was due by" in site.cli("status").out

    command = [Path(sys.executable).with_name("wardcast"), "--site", site.folder, "run"]
    with subprocess.Popen(command) as run:
        wait_for(lambda: monitor(site)["is_running"], pause=0.3)
        run.kill()
    assert monitor(site)["problems"] == ["interrupted"]
    # The input's name must not reach an alert, though the error gives it.
    (site.input / "observations_planted.csv").write_text("no,such,columns\n1,2,3\n")
    assert "planted" in site.cli("run").err
    assert monitor(site)["problems"] == ["failed"]
    assert new_alerts() == [["interrupted"]]


def test_publishing_old_data_is_alerted_once(duckdb_sites, hook):
    site = duckdb_sites.copy(sound)
    site.edit_settings("webhook = false", "webhook = true")
    assert [site.cli("alerts", "check").status for _ in range(2)] == [0, 0]
    assert hook.reasons.count(["late"]) == 1


def test_a_run_that_cannot_reach_its_warehouse_alerts_twice_a_day_at_most(tmp_path, hook):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://wardcast@127.0.0.1:{closed.getsockname()[1]}/wardcast"
        settings = {"alerts": {"webhook": True}, "input": {"shifted_dates": True}}
        site = SiteUnderTest.create(tmp_path, url, **settings)
        assert (site.cli("alerts", "check").status, hook.reasons) == (0, [])
        assert monitor(site)["problems"] == ["unreachable"]
        for hours, count in [(0, 1), (11, 1), (13, 2)]:
            with mock.patch(
                "orchestration.cli.run.now", return_value=now() + timedelta(hours=hours)
            ):
                assert "PostgreSQL cannot be reached" in site.cli("run").err
            assert hook.reasons == [["unreachable", "failed"]] * count


def test_status_shows_a_failure_that_the_warehouse_never_saw(tmp_path):
    site = SiteUnderTest.create(tmp_path, None, input={"source": "mapped"})
    (tmp_path / "mapping.toml").write_text("not toml")
    assert site.cli("run").status == 2
    shown = site.cli("status").out
    assert "A run FAILED" in shown
    assert "not valid TOML" in shown


def test_a_process_id_that_is_in_use_again_is_no_run_in_progress(tmp_path):
    site = SiteUnderTest.create(tmp_path, None)
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "running.pid").write_text("1")
    assert "INTERRUPTED" in site.cli("status").out


def test_status_imports_nothing_heavy(tmp_path):
    SiteUnderTest.create(tmp_path, None)
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("wardcast")]
    ended = subprocess.run([*command, "status", "--json"], cwd=tmp_path, capture_output=True)
    imported = {line.split()[-1] for line in ended.stderr.decode().splitlines()}
    assert "orchestration.admin.alerts.health" in imported
    assert not imported & {"dagster", "dbt", "pandas", "numpy", "sqlalchemy", "smtplib"}


@pytest.mark.parametrize("command", ["run", "serve", "alerts check"])
@pytest.mark.parametrize(
    ("right", "wrong"),
    [("webhook = true", "webhok = true"), ("[alerts]", "[alerts"), ('"UTC"', '"Europe/Londn"')],
)
def test_a_typo_in_the_settings_is_alerted_and_silences_nothing(
    tmp_path, hook, command, right, wrong
):
    settings = {"webhook": True, "name": "North", "deadline": "08:00"}
    site = SiteUnderTest.create(tmp_path, None, alerts=settings)
    assert site.cli("alerts", "test").status == 0
    site.edit_settings(right, wrong)
    for _ in range(2):
        outcome = site.cli(*command.split())
        assert (outcome.status, "wardcast.toml" in outcome.err) == (2, True)
    assert hook.reasons == [["test"], ["overdue"], ["wrong_settings"]]
    assert hook.received[-1]["text"].startswith("wardcast, North: The settings cannot be read")

    path = tmp_path / "wardcast.toml"
    path.write_text(path.read_text().replace(wrong, right))
    assert site.cli("alerts", "check").status == 0
    assert hook.reasons[3:] == [["wrong_settings_cleared"]]


def test_a_deleted_settings_file_is_alerted_and_a_folder_that_is_no_site_is_left_alone(
    tmp_path, hook
):
    assert SiteUnderTest(tmp_path).cli("run").status == 2
    assert list(tmp_path.iterdir()) == []
    site = SiteUnderTest.create(tmp_path, None, alerts={"webhook": True})
    assert site.cli("alerts", "check").status == 0
    (tmp_path / "wardcast.toml").unlink()
    assert site.cli("run").status == 2
    assert hook.reasons == [["overdue"], ["wrong_settings"]]
