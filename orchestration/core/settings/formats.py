"""The format of a site's folder. Older settings are upgraded as they are read, never rewritten."""

from collections.abc import Callable
from typing import Any

from orchestration.core.errors import ConfigurationError
from orchestration.core.settings.sections import FOREVER, RetentionSettings

Document = dict[str, Any]


def _keep_everything(document: Document) -> Document:
    """Format 1 deleted nothing, so an upgrade must not start to."""
    given = document.get("retention", {})
    if not isinstance(given, dict):
        return document
    return document | {"retention": dict.fromkeys(RetentionSettings.model_fields, FOREVER) | given}


# The first takes format 1 to 2. They apply by position, so only append.
_MIGRATIONS: tuple[Callable[[Document], Document], ...] = (_keep_everything,)
SITE_FORMAT = len(_MIGRATIONS) + 1


def upgraded(document: Document, origin: str) -> Document:
    """Upgrade older settings. Refuse newer ones before their unknown keys give other errors."""
    version = document.get("format_version", 1)
    if type(version) is not int or version < 1:
        raise ConfigurationError(
            f"Wrong setting in {origin}. format_version: put back the whole number that wardcast "
            f"wrote, from 1 to {SITE_FORMAT}."
        )
    if version > SITE_FORMAT:
        raise ConfigurationError(
            f"{origin} has format {version}, from a newer wardcast than this one, which writes "
            f"format {SITE_FORMAT}. Upgrade wardcast."
        )
    for migration in _MIGRATIONS[version - 1 :]:
        document = migration(document)
    return document | {"format_version": SITE_FORMAT}
