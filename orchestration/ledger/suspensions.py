"""Which models are suspended, and the record of each suspension and resumption."""

import getpass

from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.times import now
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.registry import MODELS


def suspensions(warehouse: Warehouse) -> list[Row]:
    """Return the suspensions in force, oldest first."""
    return warehouse.execute(
        "select * from {reporting}.suspensions where is_in_force order by suspension_id"
    )


def suspend(warehouse: Warehouse, model: str | None, reason: str) -> list[str]:
    """Suspend one model, or all. Returns the models that were not suspended already."""
    if not reason.strip():
        raise ConfigurationError("Give a reason. It is kept, and shown to the wards.")
    suspended = {row["model"] for row in suspensions(warehouse)}
    models = [each for each in MODELS if model in (None, each) and each not in suspended]
    if not models:
        raise WardcastError(f"{model or 'Every model'} is already suspended.")
    return _record(warehouse, "suspend", models, reason.strip())


def resume(warehouse: Warehouse, model: str | None, reason: str | None) -> list[str]:
    """End one model's suspension, or all. Returns the models that were suspended."""
    models = [row["model"] for row in suspensions(warehouse) if model in (None, row["model"])]
    if not models:
        raise WardcastError(f"{model} is not suspended." if model else "No model is suspended.")
    return _record(warehouse, "resume", models, reason)


def _record(warehouse: Warehouse, action: str, models: list[str], reason: str | None) -> list[str]:
    time = now()
    for model in models:
        warehouse.insert(
            "{ledger}.suspensions",
            suspension_id=warehouse.value("select count(*) + 1 from {ledger}.suspensions"),
            model=model,
            action=action,
            reason=reason,
            made_at=time,
            made_by=getpass.getuser(),
        )
    return models
