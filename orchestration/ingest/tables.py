"""The tables that a site's source delivers."""

from orchestration.core.site import Site
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.mapping.plan import read_plan
from orchestration.ingest.sources.fhir import FHIR
from orchestration.ingest.sources.mimic_iv import MIMIC_IV
from orchestration.ingest.sources.native import NATIVE
from orchestration.ingest.sources.omop import OMOP

TABLES: dict[str, tuple[InputTable, ...]] = {
    "native": NATIVE,
    "mimic-iv": MIMIC_IV,
    "omop": OMOP,
    "fhir": FHIR,
}


def tables_of(site: Site) -> tuple[InputTable, ...]:
    source = site.settings.input.source
    return read_plan(site).tables if source == "mapped" else TABLES[source]


def label_tables_of(site: Site) -> tuple[InputTable, ...]:
    """Tables that say what the codes stand for. `inspect` reads them, and no run stores them."""
    return read_plan(site).label_tables if site.settings.input.source == "mapped" else ()
