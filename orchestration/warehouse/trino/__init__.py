"""The Trino warehouse, over Iceberg tables."""

from importlib.util import find_spec

from orchestration.core.errors import ConfigurationError

if not find_spec("trino"):
    raise ConfigurationError(
        "A Trino warehouse needs an extra. Install wardcast again, as `pip install '.[trino]'`."
    )
