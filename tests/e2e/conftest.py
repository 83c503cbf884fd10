import hashlib

import pytest

from orchestration.pages.dashboards import SUPERSET_FOLDER


@pytest.fixture(scope="session")
def superset_cache(request):
    """A WARDCAST_CACHE for Superset that outlasts the session. `--cache-clear` empties it."""
    files = sorted(path for path in SUPERSET_FOLDER.iterdir() if path.is_file())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
    return request.config.cache.mkdir(f"superset-{digest}")
