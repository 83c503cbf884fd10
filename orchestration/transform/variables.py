"""The site's settings, as dbt's variables. They apply when the SQL is compiled."""

from typing import Any

from orchestration.core.site import Site
from orchestration.ingest.sources import source_of
from orchestration.ingest.tables import mapping_of


def site_variables(site: Site) -> dict[str, Any]:
    settings = site.settings
    prefix, mapping = source_of(site).number_term_prefix, mapping_of(site)
    return {
        "timezone": settings.timezone,
        "population": settings.population,
        "laboratory_delay_minutes": settings.input.laboratory_delay_minutes,
        "code_lists": settings.code_lists,
        "mapping": mapping.parts if mapping else {},
        "missing_markers": mapping.missing if mapping else {},
        "terms": {
            meaning: [term if isinstance(term, str) else f"{prefix}{term}" for term in terms]
            for meaning, terms in settings.input.terms.items()
        },
    }
