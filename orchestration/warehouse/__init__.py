"""Access to the warehouse, the same on every engine."""

from orchestration.core.site import Site
from orchestration.warehouse.base import Warehouse


def connect(site: Site, *, is_only_writer: bool = True) -> Warehouse:
    """Open the site's warehouse for writing. Only the engine in use is imported.

    A scoring worker is not the only writer: it adds rows for the run that holds the warehouse.
    """
    if site.engine == "trino":
        from orchestration.warehouse.trino.writer import TrinoWarehouse

        return TrinoWarehouse(site, is_only_writer=is_only_writer)
    if site.engine == "postgres":
        from orchestration.warehouse.postgres import PostgresWarehouse

        return PostgresWarehouse(site, is_only_writer=is_only_writer)
    from orchestration.warehouse.embedded import DuckDBWarehouse

    return DuckDBWarehouse(site)
