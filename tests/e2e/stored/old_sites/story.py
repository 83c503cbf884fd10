"""A few eventful days at a small synthetic hospital. remake.py runs this with an old wardcast.

Everything that it imports from the repository is therefore the old commit's.
"""

import csv
import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.scoring import invented_releases

from orchestration.synthetic import Hospital, write_codes, write_extract
from tests.sites import SiteUnderTest

HOSPITAL = Hospital(70, seed=7, end=datetime(2025, 3, 20, 7, tzinfo=UTC), days=42)
LAST_DAY = 4
BLOCKED = 1


def day(number):
    return HOSPITAL.end - timedelta(days=LAST_DAY - number)


def deliver(folder, number):
    since = day(number - 1) if number else None
    return write_extract(HOSPITAL, folder, since=since, until=day(number))


def wardcast(site, *arguments, status=0):
    outcome = site.cli(*arguments)
    print(*arguments, "\n", outcome.out, outcome.err, flush=True)
    assert outcome.status == status
    return outcome.out


def run(site, number, status=0):
    wardcast(site, "run", "--as-of", day(number).isoformat(), status=status)


def promote(site, release):
    file = site.folder.parent / f"{release.release_id}.json"
    file.write_text(release.to_json())
    wardcast(site, "releases", "import", file)
    wardcast(site, "releases", "promote", release.release_id, "--accept", "Invented for tests")


def double_pulses(file):
    """Double every pulse, which the checks find as a shift in level."""
    with file.open() as opened:
        rows = list(csv.DictReader(opened))
    for row in rows:
        if row["code"] in ("heart_rate", "PULSE") and row["value"].isdigit():
            row["value"] = int(row["value"]) * 2
    with file.open("w", newline="") as opened:
        writer = csv.DictWriter(opened, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def record(site):
    """Return every row and column of every view in `reporting`."""
    views = site.rows(
        "select table_name, column_name from information_schema.columns"
        " where table_schema = 'reporting' order by table_name, ordinal_position"
    )
    shown = {}
    for view in views:
        shown.setdefault(view["table_name"], {"columns": []})["columns"].append(view["column_name"])
    for name, view in shown.items():
        view["rows"] = [list(row.values()) for row in site.rows(f"select * from reporting.{name}")]
    return shown


def main(folder, url=None):
    folder = Path(folder)
    site = SiteUnderTest.create(folder / "site", url, HOSPITAL.timezone)
    write_codes(site.site.codes_file)
    *first_releases, later_release = invented_releases.all_releases()
    for release in first_releases:
        promote(site, release)
    deliver(site.input, 0)
    run(site, 0)

    promote(site, later_release)
    promote(site, invented_releases.dynamic_48h(baseline_hazard=0.03))
    wardcast(site, "releases", "rollback", "dynamic_48h", "--reason", "Promoted by mistake")
    # With so few deaths this may fail, and it is recorded either way.
    print(site.cli("validate", first_releases[0].release_id))
    run(site, 1, status=BLOCKED)

    deliver(site.input, 1)
    run(site, 1)

    # A late entry revises published scores, and the shifted pulses withhold others.
    patient = site.value("select patient_id from ward_board order by sort_order limit 1")
    late = {"patient_id": patient, "observed_at": day(0).isoformat()}
    site.write("observations_late.csv", [late | {"code": "respiratory_rate", "value": 44}])
    double_pulses(deliver(site.input, 2)[0])
    run(site, 2)

    listed = wardcast(site, "quality", "list").splitlines()
    findings = [line.split()[0] for line in listed if "(going on)" in line]
    wardcast(site, "quality", "accept", *findings, "--reason", "New monitors")
    wardcast(site, "loads", "withdraw", 4, "--table", "medications", "--reason", "A test file")
    if site.cli("forget", "--help").status == 0:
        gone = "select min(patient_id) from admissions where ended_at is not null"
        wardcast(site, "forget", site.value(gone))
    # Loaded files may be deleted, which keeps the archive small.
    for file in site.input.iterdir():
        file.unlink()
    double_pulses(deliver(site.input, 3)[0])
    run(site, 3)

    double_pulses(deliver(folder / "next_day", LAST_DAY)[0])
    (folder / "reporting.json").write_text(json.dumps(record(site), default=str))


if __name__ == "__main__":
    main(*sys.argv[1:])
