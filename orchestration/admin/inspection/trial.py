"""A trial load into a throwaway DuckDB warehouse, staged by the job's own SQL."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ingest.load import load_input
from orchestration.ingest.site_tables import read_codes, read_words, store_site_tables
from orchestration.ledger.schema import migrate
from orchestration.transform.dbt import DbtProject
from orchestration.warehouse import Warehouse, connect

_ARGUMENTS = [
    *("build", "--select", "+row_counts", "+unit_readings", "rejection_advice"),
    *("--exclude-resource-type", "test", "--exclude-resource-type", "unit_test"),
]


@dataclass(frozen=True)
class _TrialSite(Site):
    scratch: Path

    @property
    def engine(self) -> str:
        return "duckdb"

    @property
    def duckdb_file(self) -> Path:
        return self.scratch / "warehouse.duckdb"


@contextmanager
def staged(site: Site, say: Callable[[str], None]) -> Iterator[Warehouse]:
    settings = site.settings
    site.state_folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=site.state_folder) as scratch:
        trial = _TrialSite(site.folder, settings, Path(scratch))
        with connect(trial) as warehouse:
            try:
                migrate(trial, warehouse)
                load_input(site, warehouse, 1, say)
                store_site_tables(warehouse, read_codes(site), read_words(site))
                say("Staging the rows")
                clock = None if settings.input.shifted_dates else now()
                project = DbtProject(trial, Path(scratch))
                project.raise_first_error(project.run(warehouse, _ARGUMENTS, {"clock": clock}))
            except Exception as error:
                raise explained(error, "inspect") from None
            yield warehouse
