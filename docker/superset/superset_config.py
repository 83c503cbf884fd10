"""Superset's configuration. All that differs between installations comes from the environment."""

import logging
import os
import warnings
from pathlib import Path
from typing import Any

import duckdb
from cachelib import SimpleCache
from duckdb_engine import ConnectionWrapper
from sqlalchemy.engine import URL
from sqlalchemy.exc import SAWarning
from superset.utils.log import AbstractEventLogger

SECRET_KEY = os.environ["SUPERSET_SECRET_KEY"]
SQLALCHEMY_DATABASE_URI = os.environ.get("SUPERSET_METADATA_URL") or (
    f"sqlite:///{os.environ['SUPERSET_HOME']}/superset.db?check_same_thread=false"
)
SESSION_COOKIE_NAME = "wardcast_session"
# With the session in the cookie, a copy of it would still work after signing out.
SESSION_SERVER_SIDE = True
SESSION_TYPE = "cachelib"
SESSION_CACHELIB = SimpleCache(threshold=100_000)
# Otherwise a chart that was loading could write the session back.
SESSION_REFRESH_EACH_REQUEST = False
LOG_LEVEL = logging.WARNING
# Superset's importer raises these for every dataset.
warnings.filterwarnings("ignore", category=SAWarning)
DATA_CACHE_CONFIG = {"CACHE_TYPE": "NullCache"}
# A page's filters name patients. They stay in the one worker's memory, not in Superset's tables.
FILTER_STATE_CACHE_CONFIG = EXPLORE_FORM_DATA_CACHE_CONFIG = {
    "CACHE_TYPE": "SimpleCache",
    "CACHE_DEFAULT_TIMEOUT": 24 * 3600,
}
# The dashboards' colours are chosen for a light page.
THEME_DARK = None
FEATURE_FLAGS = {"DRILL_BY": False, "DRILL_TO_DETAIL": False, "DASHBOARD_VIRTUALIZATION": False}

# Superset's own policy lets pages fetch maps, fonts and a tracking pixel from other hosts.
TALISMAN_CONFIG = {
    "content_security_policy": {
        "default-src": ["'self'"],
        "base-uri": ["'self'"],
        "form-action": ["'self'"],
        "img-src": ["'self'", "blob:", "data:"],
        "worker-src": ["'self'", "blob:"],
        "object-src": "'none'",
        "style-src": ["'self'", "'unsafe-inline'"],
        "script-src": ["'self'", "'strict-dynamic'"],
    },
    "content_security_policy_nonce_in": ["script-src"],
    "force_https": False,
    "session_cookie_secure": False,
}


class _NoEvents(AbstractEventLogger):
    """Superset would keep every request's filters, which name patients."""

    def log(self, *arguments: Any, **details: Any) -> None:
        pass


EVENT_LOGGER = _NoEvents()


def _open_published_file(path: Path) -> ConnectionWrapper:
    """Each run replaces the file. Attaching opens the new one; `connect` might reuse the old."""
    file, data = (str(each).replace("'", "''") for each in (path, path.parent / "data"))
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute(
        f"attach '{file}' as wardcast (read_only); use wardcast; set TimeZone = 'UTC';"
        f" set variable wardcast_data_folder = '{data}'; set temp_directory = '';"
        f" set allowed_directories = ['{data}']; set enable_external_access = false;"
        " set lock_configuration = true"
    )
    return ConnectionWrapper(connection)


def DB_CONNECTION_MUTATOR(url: URL, options: dict[str, Any], *_: Any) -> tuple[URL, dict[str, Any]]:
    if url.get_backend_name() == "duckdb":
        return url, options | {"creator": lambda: _open_published_file(Path(url.database))}
    return url, options
