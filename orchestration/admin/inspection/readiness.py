"""Which models an input can feed, and what each lacks."""

from collections.abc import Iterable
from dataclasses import dataclass

from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ingest.seeds import seed_rows
from orchestration.warehouse import Warehouse
from scoring.catalogue import ITEMS, MODELS, TERMS, terms_named, variables_of
from scoring.design import optional_variables
from scoring.feeds.absence import Span, absent_feeds
from scoring.feeds.names import TABLE_FEEDS
from scoring.release import bundled_releases
from scoring.terms import Variable


@dataclass(frozen=True)
class Readiness:
    model: str
    needs: list[str]
    """Without these it gives no score."""
    could_use: list[str]


def readiness(site: Site, warehouse: Warehouse) -> list[Readiness]:
    present = _present(warehouse)
    feeds = [row["stored_as"] for row in seed_rows("concepts")] + [*TABLE_FEEDS, "age", "sex"]
    spans = {feed: Span(now(), now()) if feed in present else None for feed in feeds}
    absent = {feed for feed, fault in absent_feeds(spans).items() if not fault.until}
    found = []
    for model in MODELS:
        essential, candidates = _variables(model)
        needs = sorted(_feeds(essential) & absent)
        if model == "isaric_4c" and {"comorbidity_count", "diagnoses"} <= absent:
            needs.append("comorbidity_count or diagnoses")
        if _is_for_covid(site, warehouse, model) and {"sars_cov_2", "diagnoses"} <= absent:
            needs.append("sars_cov_2 or diagnoses")
        found.append(Readiness(model, needs, sorted(_feeds(candidates) & absent - set(needs))))
    return found


def _present(warehouse: Warehouse) -> set[str]:
    used = "disposition = 'used'"
    queries = [
        f"select concept from {{staging}}.stg_observations where {used}",
        *(f"select '{table}' from {{staging}}.stg_{table} where {used}" for table in TABLE_FEEDS),
        f"select 'sex' from {{staging}}.stg_patients where {used} and male is not null",
        f"select 'age' from {{staging}}.stg_patients where {used} and birth_date is not null",
        f"select 'age' from {{staging}}.stg_admissions where {used} and age is not null",
    ]
    return set(warehouse.read(" union ".join(queries))[0].to_pylist())


def _variables(model: str) -> tuple[list[Variable], list[Variable]]:
    """Those that the model needs, as published where it is bundled, and all that a fit may use."""
    if model in ITEMS:
        items = [item.variable for item in ITEMS[model]]
        return items, items
    terms = list(TERMS[model].values())
    candidates = variables_of(terms)
    for release in bundled_releases():
        if release.model == model:
            terms = terms_named(model, release.terms)
    optional = optional_variables(terms)
    return [each for each in variables_of(terms) if each not in optional], candidates


def _feeds(variables: Iterable[Variable]) -> set[str]:
    personal = {"age": "age", "male": "sex"}
    return {feed for each in variables for feed in (*each.feeds, personal.get(each.name)) if feed}


def _is_for_covid(site: Site, warehouse: Warehouse, model: str) -> bool:
    follows_site = model in ("dynamic_48h", "day_4")
    return model == "isaric_4c" or (follows_site and site.settings.population == "covid")
