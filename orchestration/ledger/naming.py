"""Finding a release by the name that a person typed. Quick to import."""

from collections.abc import Iterable

from orchestration.core.errors import ConfigurationError
from orchestration.warehouse.base import Row


def row_named(releases: Iterable[Row], name: str) -> Row:
    """Return the release with this id, or with this unique prefix of its id."""
    found = [row for row in releases if row["release_id"].startswith(name)]
    if len(found) != 1:
        problem = "More than one release starts with" if found else "There is no release"
        raise ConfigurationError(f"{problem} {name!r}. See `wardcast releases list`.")
    return found[0]
