"""The Superset dashboards: building them from docker/superset, and serving them."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# The wheel carries docker/superset inside this package.
SUPERSET_FOLDER = (
    _PACKAGE / "superset"
    if (_PACKAGE / "superset").is_dir()
    else _PACKAGE.parents[2] / "docker" / "superset"
)
