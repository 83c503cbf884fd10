"""The registry of sources. docs/new-source.md says how to add one. Quick to import."""

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import SETTINGS_FILE, Site
from orchestration.ingest.contract import CONTRACT
from orchestration.ingest.sources.fhir import FHIR
from orchestration.ingest.sources.mimic_iv import MIMIC_IV
from orchestration.ingest.sources.omop import OMOP
from orchestration.ingest.sources.source import FILE_CURE, Source

NATIVE = Source("native", CONTRACT)
MAPPED = Source(
    "mapped",
    dbt_folder="mapped",
    has_mapping=True,
    missing_file_cure=f"{FILE_CURE}, or give the table a `from` in mapping.toml",
    needs_inspection=True,
)
SOURCES = {source.name: source for source in (NATIVE, MAPPED, OMOP, FHIR, MIMIC_IV)}


def source_of(site: Site) -> Source:
    """Return the site's source, and refuse input settings that do not fit it."""
    settings = site.settings.input
    if not (source := SOURCES.get(settings.source)):
        problem = f"input.source: use one of {', '.join(SOURCES)}"
    elif settings.is_database and not source.reads_databases:
        problem = f"input: the {source.name} source reads files, so path must be a folder"
    elif settings.terms and not source.example_terms:
        takers = sorted(name for name, each in SOURCES.items() if each.example_terms)
        problem = f"input: terms are for the {' and '.join(takers)} sources"
    else:
        return source
    raise ConfigurationError(f"Wrong setting in {site.folder / SETTINGS_FILE}. {problem}.")
