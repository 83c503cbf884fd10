"""Which models an input can feed, and what each lacks."""

from collections.abc import Iterable
from dataclasses import dataclass

from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ingest.seeds import seed_rows
from orchestration.warehouse import Warehouse
from scoring.design import optional_variables
from scoring.feeds.absence import Span, absent_feeds
from scoring.feeds.names import TABLE_FEEDS
from scoring.registry import MODELS
from scoring.release import bundled_releases
from scoring.specification import Model, RiskModel
from scoring.terms import Variable, variables_of

_COVID_FEEDS = ("sars_cov_2", "diagnoses")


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
    for name, model in MODELS.items():
        needs = sorted(_feeds(_essential(model)) & absent)
        population = site.settings.population if model.population == "site" else model.population
        alternatives = [*model.alternative_feeds, *[_COVID_FEEDS] * (population == "covid")]
        needs += [" or ".join(feeds) for feeds in alternatives if set(feeds) <= absent]
        could_use = _feeds(model.inputs.values()) & absent - set(needs)
        found.append(Readiness(name, needs, sorted(could_use)))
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


def _essential(model: Model) -> Iterable[Variable]:
    """Return the variables that the model cannot do without, as published if that is bundled."""
    if not isinstance(model, RiskModel):
        return model.inputs.values()
    published = (each.terms_used for each in bundled_releases() if each.model == model.name)
    terms = list(next(published, model.candidates))
    return set(variables_of(terms)) - optional_variables(terms)


def _feeds(variables: Iterable[Variable]) -> set[str]:
    personal = {"age": "age", "male": "sex"}
    return {feed for each in variables for feed in (*each.feeds, personal.get(each.name)) if feed}
