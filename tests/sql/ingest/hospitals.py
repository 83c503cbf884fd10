"""A site with an empty warehouse, loaded without the rest of a run."""

import itertools

from orchestration.ingest import load
from orchestration.ledger.schema import migrate
from orchestration.warehouse import connect
from tests.unit.ingest.folders import ADMISSIONS, NOON, OBSERVATIONS, new_site, put

STAYS = "admission_id,ward,started_at\n"


def stays(*wards):
    return STAYS + "".join(f"A{n},{ward},{NOON}\n" for n, ward in enumerate(wards) if ward)


def migrated(sites):
    made = sites.new(warehouse={"schema_prefix": "trust_"})
    with connect(made.site) as warehouse:
        migrate(made.site, warehouse)
    return made


def empty_site(sites, **input_settings):
    made = sites.copy(migrated)
    return new_site(made.folder, made.site.settings.warehouse.model_dump(), **input_settings)


class Hospital:
    def __init__(self, site, warehouse):
        self.site, self.warehouse = site, warehouse
        self._load_ids = itertools.count(1)
        put(site, "admissions.csv", ADMISSIONS)
        put(site, "observations.csv", OBSERVATIONS)

    def load(self, progress=lambda _: None, **files):
        for name, content in files.items():
            put(self.site, f"{name}.csv", content)
        return load.load_input(self.site, self.warehouse, next(self._load_ids), progress)

    def raw(self, table, columns):
        query = f"select {columns} from {{raw}}.{table} order by _file_id, _line, 1"
        return [tuple(row.values()) for row in self.warehouse.execute(query)]

    def wards(self):
        return "".join(ward for (ward,) in self.raw("ward_stays", "ward"))
