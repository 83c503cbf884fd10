"""Sites for tests, on either engine. A run takes several seconds, so share sites between tests."""

import csv
import io
import re
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar
from unittest import mock
from weakref import WeakSet

import pandas as pd
from dbt_common.behavior_flags import BehaviorFlagRendered

from orchestration.admin.new_site import create_site
from orchestration.cli import main
from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.defs.execution import execute
from orchestration.ledger import releases
from orchestration.ledger.reading import reading
from orchestration.ledger.runs import Request, newest_run
from orchestration.steps import analyse, build, check, load, publish, score
from orchestration.steps.access import writing
from orchestration.warehouse import connect
from orchestration.warehouse.base import with_schemas

# Each call of dbt adds to a global list of flags, and walks the stack for each flag, only to name
# its module in a warning. After hundreds of calls in one process, that takes most of the time.
BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")

STEP_FUNCTIONS = {
    "load": load.load,
    "build": build.build,
    "check": check.check,
    "batch": score.split_into_batches,
    "score": score.score,
    "board": score.record_board,
    "analyse": analyse.analyse,
    "publish": publish.publish,
}


@dataclass
class Published:
    run_id: int
    as_of: datetime
    counts: dict
    notes: list


@dataclass
class Outcome:
    status: int
    out: str
    err: str


def command_line(*arguments):
    """Runs `wardcast` in this process, which saves importing the libraries again."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["wardcast", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit:
            return Outcome(exit.code, out.getvalue(), err.getvalue())
    raise AssertionError("click always exits")


class SiteUnderTest:
    alive: ClassVar = WeakSet()

    def __new__(cls, *arguments, **options):
        # Here and not in __init__, which unpickling skips.
        cls.alive.add(site := super().__new__(cls))
        return site

    def __init__(self, folder):
        self.folder = folder
        self.input = folder / "input"
        self._deliveries = 0

    @classmethod
    def create(cls, folder, url, timezone="UTC", population="all_adults", **sections):
        """`url` is from the `new_warehouse` fixture, or a whole [warehouse] section."""
        document = {"timezone": timezone, "population": population, **sections}
        for section, defaults in {
            "input": {"path": "input"},
            "warehouse": url if isinstance(url, dict) else {"url": url},
            "schedule": {"settle_seconds": 0, "retry_wait_seconds": 0},
        }.items():
            document[section] = defaults | sections.get(section, {})
        create_site(folder, document)
        site = cls(folder)
        site.input.mkdir(exist_ok=True)
        return site

    @property
    def site(self):
        return Site.open(self.folder)

    def copy(self, folder, postgres=None):
        """An independent site in the same state. A PostgreSQL site needs the server."""
        shutil.copytree(self.folder, folder)
        other = SiteUnderTest(folder)
        other._deliveries = self._deliveries
        if url := self.site.settings.warehouse.url:
            other.edit_settings(url, postgres.new_database(template=url.rpartition("/")[2]))
        return other

    def databases(self):
        """Return the names of the test server's databases that the settings mention."""
        path = self.folder / "wardcast.toml"
        text = path.read_text(errors="replace") if path.is_file() else ""
        return set(re.findall(r"/(site_\w+)", text))

    def edit_settings(self, old, new):
        path = self.folder / "wardcast.toml"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def deliver(self, **tables):
        """Writes one numbered file for each table, from a list of dicts."""
        self._deliveries += 1
        for table, rows in tables.items():
            self.write(f"{table}_{self._deliveries:03}.csv", rows)

    def write(self, name, rows, columns=None):
        columns = columns or list(dict.fromkeys(column for row in rows for column in row))
        with (self.input / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(rows)

    def promote(self, *documents):
        with writing(self.site) as warehouse:
            for release in documents:
                releases.add_release(self.site, warehouse, release)
                releases.promote(self.site, warehouse, release, "for a test")

    def run(self, as_of=None, full_refresh=False, say=lambda text: None):
        """Runs the Dagster job. Raises what blocked or stopped it."""
        outcome = execute(self.site, say, as_of and str(as_of), full_refresh)
        if outcome.error:
            raise outcome.error
        run = self.row("select * from {reporting}.runs where run_id = :run", run=outcome.run_id)
        return Published(outcome.run_id, run["as_of"], run, outcome.notes)

    def run_steps(self, as_of=None, first="load", last="publish", full_refresh=False):
        """Calls these steps without Dagster, which is quicker. Returns the run's id.

        Past `load`, they carry on the newest run, which must not be published. So a site that was
        run with `last="build"` can be copied, changed, and run with `first="check"`, with no dbt.
        """
        site, names = self.site, list(STEP_FUNCTIONS)
        if first == "load":
            run_id = load.start(site, Request(as_of and str(as_of), full_refresh))
        else:
            with connect(site) as warehouse:
                run_id = newest_run(warehouse)
        try:
            for name in names[names.index(first) : names.index(last) + 1]:
                STEP_FUNCTIONS[name](site, run_id, lambda text: None)
        except WardcastError as error:
            publish.record_failure(site, run_id, error)
            raise
        return run_id

    def cli(self, *arguments):
        return command_line("--site", self.folder, *arguments)

    def rows(self, sql, **parameters):
        """Queries `reporting` and `marts` as a reader does."""
        with reading(self.site) as reader:
            return reader.rows(sql, **parameters)

    def row(self, sql, **parameters):
        (row,) = self.rows(sql, **parameters)
        return row

    def value(self, sql, **parameters):
        (value,) = self.row(sql, **parameters).values()
        return value

    def frame(self, sql):
        with reading(self.site) as reader:
            names, rows = reader.query(with_schemas(sql, self.site))
            return pd.DataFrame(list(rows), columns=names)
