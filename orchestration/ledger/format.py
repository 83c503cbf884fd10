"""The warehouse's format, which is the number of its migrations. Quick to import."""

from pathlib import Path

from orchestration.core.errors import ConfigurationError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


def refuse_newer(version: int) -> None:
    if version > len(MIGRATIONS):
        raise ConfigurationError(
            f"This warehouse has format {version}, from a newer wardcast than this one, which "
            f"writes format {len(MIGRATIONS)}. Upgrade wardcast."
        )
