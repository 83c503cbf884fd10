"""The releases that a site holds, and which of them covers each time."""

import getpass
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ledger.naming import row_named
from orchestration.ledger.runs import last_publication
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.release import Release, bundled_releases


@dataclass(frozen=True)
class Coverage:
    """`release` scores the times after `after`, until a later coverage takes over."""

    release: Release | None
    after: datetime | None


def add_release(site: Site, warehouse: Warehouse, release: Release) -> bool:
    """Store a release without putting it in use. Returns whether it was new."""
    _refuse_demo(site, warehouse, release)
    if warehouse.execute(
        "select 1 from {ledger}.releases where release_id = :id", id=release.release_id
    ):
        return False
    warehouse.insert(
        "{ledger}.releases",
        release_id=release.release_id,
        model=release.model,
        origin=release.origin,
        population=release.population,
        source=release.source,
        document=release.to_json(),
        added_at=now(),
        added_by=getpass.getuser(),
    )
    return True


def add_bundled_releases(site: Site, warehouse: Warehouse) -> None:
    for release in bundled_releases():
        add_release(site, warehouse, release)
        promote(site, warehouse, release, "Comes with wardcast.")


def promote(
    site: Site,
    warehouse: Warehouse,
    release: Release,
    reason: str | None,
    **evidence: int | str | None,
) -> datetime | None:
    """Put a stored release in use, whatever its evidence: the gate is in `assessments`.

    Returns the time after which it scores; None means always.
    """
    check_promotable(site, warehouse, release)
    if release in shadows(warehouse):
        set_shadow(site, warehouse, release, stop=True)
    return _record(warehouse, "promote", release.model, release.release_id, reason, **evidence)


def check_promotable(site: Site, warehouse: Warehouse, release: Release) -> None:
    """Raise for the refusals that nothing overrides."""
    _refuse_demo(site, warehouse, release)
    if _in_use(warehouse, release.model)[-1:] == [release.release_id]:
        raise WardcastError(f"{release.release_id} is already in use.")


def roll_back(
    warehouse: Warehouse, model: str, reason: str | None
) -> tuple[str | None, datetime | None]:
    """Undo a model's last promotion. Returns the release now in use, and the time it starts."""
    promoted = _in_use(warehouse, model)
    if not promoted:
        raise WardcastError(f"No release of {model} is in use, so there is none to roll back.")
    restored = promoted[-2] if len(promoted) > 1 else None
    return restored, _record(warehouse, "rollback", model, restored, reason)


def shadows(warehouse: Warehouse) -> list[Release]:
    rows = warehouse.execute(
        "select document from {reporting}.releases where is_shadow order by release_id"
    )
    return [_parsed(row["document"]) for row in rows]


def set_shadow(site: Site, warehouse: Warehouse, release: Release, *, stop: bool) -> bool:
    """Start or stop scoring a release unseen. Returns whether that changed anything."""
    if not stop:
        check_promotable(site, warehouse, release)
    if (release in shadows(warehouse)) != stop:
        return False
    warehouse.insert(
        "{ledger}.shadows",
        shadow_id=warehouse.value("select count(*) + 1 from {ledger}.shadows"),
        release_id=release.release_id,
        action="stop" if stop else "start",
        made_at=now(),
        made_by=getpass.getuser(),
    )
    return True


@lru_cache(maxsize=32)
def _parsed(document: str) -> Release:
    """Several steps of a run read each release, and trees take a while to validate."""
    return Release.from_json(document)


def coverages(site: Site, warehouse: Warehouse, model: str) -> list[Coverage]:
    """Return a model's coverages, oldest first. The first covers all time, perhaps with None."""
    refuse_changed_nature(site, warehouse)
    rows = warehouse.execute(
        "select releases.document, promotions.covers_after from {ledger}.promotions as promotions"
        " left join {ledger}.releases as releases on promotions.release_id = releases.release_id"
        " where promotions.model = :model order by promotions.promotion_id",
        model=model,
    )
    documents = {None: None} | {row["covers_after"]: row["document"] for row in rows}
    return [
        Coverage(_parsed(document) if document else None, after)
        for after, document in documents.items()
    ]


def active_release(site: Site, warehouse: Warehouse, model: str) -> Release | None:
    return coverages(site, warehouse, model)[-1].release


def held(warehouse: Warehouse, model: str) -> dict[str, Release]:
    rows = warehouse.execute(
        "select release_id, document from {ledger}.releases where model = :model", model=model
    )
    return {row["release_id"]: _parsed(row["document"]) for row in rows}


def named(warehouse: Warehouse, name: str) -> Release:
    found = row_named(warehouse.execute("select release_id from {ledger}.releases"), name)
    query = "select document from {ledger}.releases where release_id = :id"
    return _parsed(warehouse.value(query, id=found["release_id"]))


def rollbacks(warehouse: Warehouse) -> list[Row]:
    """Return the releases that a rollback took out of use, and that have not been in use since."""
    return warehouse.execute(
        "select releases.release_id, releases.model, promotions.reason, promotions.made_at"
        " from {reporting}.releases as releases inner join {ledger}.promotions as promotions"
        " on releases.rollback_id = promotions.promotion_id order by promotions.promotion_id"
    )


def _in_use(warehouse: Warehouse, model: str) -> list[str]:
    """The promotions that have not been rolled back, oldest first."""
    promoted: list[str] = []
    for row in warehouse.execute(
        "select action, release_id from {ledger}.promotions where model = :model"
        " order by promotion_id",
        model=model,
    ):
        if row["action"] == "promote":
            promoted.append(row["release_id"])
        else:
            promoted.pop()
    return promoted


def _record(
    warehouse: Warehouse,
    action: str,
    model: str,
    release_id: str | None,
    reason: str | None,
    **evidence: int | str | None,
) -> datetime | None:
    published = last_publication(warehouse)
    covers_after = published.as_of if published else None
    warehouse.insert(
        "{ledger}.promotions",
        promotion_id=warehouse.value("select count(*) + 1 from {ledger}.promotions"),
        model=model,
        release_id=release_id,
        action=action,
        covers_after=covers_after,
        made_at=now(),
        made_by=getpass.getuser(),
        reason=reason,
        **evidence,
    )
    return covers_after


def refuse_changed_nature(site: Site, warehouse: Warehouse) -> None:
    """Refuse a `demo` setting that disagrees with what the warehouse already holds."""
    if site.settings.demo and warehouse.value(
        "select count(*) from {reporting}.publications where not is_synthetic"
    ):
        raise ConfigurationError(
            "This warehouse has published real patients' scores, so it cannot be a demo. "
            "Remove demo = true from wardcast.toml, and use `wardcast demo` for a demo."
        )
    if not site.settings.demo and warehouse.value(
        "select count(*) from {ledger}.releases where origin = 'demo'"
    ):
        raise ConfigurationError(
            "This warehouse holds releases made from synthetic data, so it can only be a demo. "
            "Set demo = true in wardcast.toml, or make a new site with `wardcast init`."
        )


def _refuse_demo(site: Site, warehouse: Warehouse, release: Release) -> None:
    refuse_changed_nature(site, warehouse)
    if release.is_synthetic and not site.settings.demo:
        raise WardcastError(
            f"{release.release_id} comes from synthetic data, and only a demo site accepts it. "
            "Use a release from a paper or from real patients."
        )
