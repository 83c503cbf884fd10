"""Follows docs/new-score.md on a copy of the package, for a site that has already published."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.e2e.job.wards import INPATIENTS, NORMAL, day, open_ward, rounds

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "new-score.md").read_text(encoding="utf-8")
# Respiratory rate, systolic pressure and alertness, with the points worked out by hand.
CASES = {
    "a0": ((21, 101, "alert"), 0, "low"),
    "a1": ((22, 101, "alert"), 1, "low"),
    "a2": ((21, 100, "voice"), 2, "high"),
    "a3": ((30, 85, "new_confusion"), 3, "high"),
}
UNOBSERVED = "a4"


def ward(sites):
    site = sites.new()
    open_ward(site, last_day=10)
    site.run_steps(day(10))
    return site


def follow_the_guide(folder):
    for package in ("orchestration", "scoring", "dbt_project"):
        shutil.copytree(ROOT / package, folder / package)
    files = re.findall(r"^Write `(.+?)`.*?```\w+\n(.*?)```", GUIDE, re.DOTALL | re.MULTILINE)
    assert [Path(name).suffix for name, _ in files] == [".sql", ".py"]
    for name, code in files:
        (folder / name).write_text(code, encoding="utf-8")


def test_a_new_score_is_one_dbt_model_and_one_module(sites, tmp_path):
    site = sites.copy(ward)
    follow_the_guide(tmp_path)

    def wardcast(*arguments):
        program = [sys.executable, "-c", "from orchestration.cli import main; main()"]
        done = subprocess.run(
            [*program, "--site", site.folder, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # The published views have no columns for the score until something upgrades them.
    status = wardcast("status")
    assert "news2" in status
    assert "qsofa" not in status
    assert "news2" in wardcast("explain", "a3")

    # The feed of systolic pressures is down for two days, and is back for the last two.
    without_pressure = {code: value for code, value in NORMAL.items() if code != "systolic_bp"}
    observations = rounds(11, 12, values=without_pressure) + rounds(13, 13)
    observations += rounds(14, 14, sorted({*INPATIENTS} - {*CASES, UNOBSERVED}))
    for name, (signs, _, _) in CASES.items():
        changed = dict(zip(("respiratory_rate", "systolic_bp", "alertness"), signs, strict=True))
        observations += rounds(14, 14, [name], NORMAL | changed)
    site.deliver(observations=observations)
    wardcast("run", "--as-of", str(day(14)))

    query = "select * from scores where model = 'qsofa' and kind = 'current'"
    scores = {row["admission_id"]: row for row in site.rows(query)}
    rows = {row["admission_id"]: row for row in site.rows("select * from ward_board")}
    for name, (_, points, band) in CASES.items():
        assert (scores[name]["points"], scores[name]["band"]) == (points, band)
        assert (rows[name]["qsofa_points"], rows[name]["qsofa_band"]) == (points, band)
    assert rows["a2"]["qsofa_drivers"] == "systolic pressure 100 mmHg; alertness: voice"
    unobserved = rows[UNOBSERVED]
    assert (unobserved["qsofa_status"], unobserved["qsofa_points"]) == ("missing_inputs", None)
    assert unobserved["qsofa_reason"].startswith("respiratory rate not recorded")
    inputs = site.rows(
        "select term, value, contribution from score_inputs where revision_id = :id order by term",
        id=scores["a1"]["revision_id"],
    )
    assert [tuple(row.values()) for row in inputs] == [
        ("alertness", 0, 0),
        ("respiratory_rate", 22, 1),
        ("systolic_bp", 101, 0),
    ]
    landmarks = site.frame(
        "select * from scores where model = 'qsofa' and kind = 'landmark' and admission_id = 'a9'"
    ).set_index("prediction_time")
    before, during = landmarks.loc[day(5, 3)], landmarks.loc[day(12, 3)]
    assert (before["status"], before["points"], during["status"]) == ("scored", 0, "withheld")
    assert "systolic_bp" in during["reason"]
    explanation = wardcast("explain", "a3").partition("qsofa: quick Sequential")[2]
    assert "3 points (high)" in explanation
    assert re.search(r"systolic pressure +85 mmHg +\+1", explanation)
