"""The tables that a site delivers: its source's own, or those that its mapping describes."""

from orchestration.core.site import Site
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.mapping.plan import MappingPlan, read_plan
from orchestration.ingest.sources import source_of

# A dbt model of the site's with this prefix replaces one of the contract's tables.
REPLACEMENT_PREFIX = "site__"


def mapping_of(site: Site) -> MappingPlan | None:
    return read_plan(site) if source_of(site).has_mapping else None


def tables_of(site: Site) -> tuple[InputTable, ...]:
    return (mapping_of(site) or source_of(site)).tables


def label_tables_of(site: Site) -> tuple[InputTable, ...]:
    """Return the tables of code names, which `inspect` reads and no run stores."""
    return plan.label_tables if (plan := mapping_of(site)) else ()


def is_incremental(site: Site) -> bool:
    """Whether a row bears only on the patient that it names. A site's own joins may reach any."""
    if any(site.folder.glob(f"models/**/{REPLACEMENT_PREFIX}*")):
        return False
    return plan.is_incremental if (plan := mapping_of(site)) else True
