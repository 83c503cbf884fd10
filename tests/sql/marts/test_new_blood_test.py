"""Following docs/new-blood-test.md, on a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from orchestration.warehouse import connect
from tests.sql.marts.cases.case import NOW, case, deliver, obs, vitals

ROOT = Path(__file__).parents[3]


def test_the_guide_s_rows_are_all_that_a_blood_test_needs(duckdb_sites, tmp_path):
    for package in ("orchestration", "scoring", "dbt_project"):
        shutil.copytree(ROOT / package, tmp_path / package)
    guide = (ROOT / "docs/new-blood-test.md").read_text(encoding="utf-8")
    for seed, rows in re.findall(r"`(\w+\.csv)`:\s+```csv\n(.*?) *```", guide, re.DOTALL):
        with (tmp_path / "dbt_project/seeds" / seed).open("a", encoding="utf-8") as file:
            file.write(textwrap.dedent(rows))

    site = duckdb_sites.new()
    results = {
        "by name": obs("amylase", 80, unit="U/L"),
        "by code, in another unit": obs("1798-8", 2, unit="ukat/L"),
        "in a new unit": obs("amylase", 0.5, unit="kU/L"),
        "impossible": obs("amylase", 100_001, unit="U/L"),
    }
    deliver(site, [case(name, vitals(), rows) for name, rows in results.items()])
    main = "from orchestration.cli import main; main()"
    subprocess.run(
        [sys.executable, "-c", main, "--site", site.folder, "run", "--as-of", str(NOW)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        check=True,
    )

    rows = site.rows("select * from marts.landmark_features where kind = 'current'")
    assert {row["admission_id"]: row["amylase_latest"] for row in rows} == dict(
        zip(results, [80, 120, 500, None], strict=True)
    )
    assert site.value("select reason from marts.rejected_rows") == "out_of_bounds"
    assert site.value("select first_at from marts.feed_profile where feed = 'amylase'")
    with connect(site.site) as warehouse:
        profiled = "select sum(entries) from {staging}.hourly_profile where feed = 'amylase'"
        assert warehouse.value(profiled) == 3
