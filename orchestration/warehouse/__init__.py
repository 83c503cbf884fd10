"""Access to the warehouse, through one adapter for each engine.

Only the adapter in use is imported, since its driver is slow to load, or optional.
"""

from orchestration.core.site import Site
from orchestration.warehouse.base import Warehouse
from orchestration.warehouse.reader import Reader


def adapter_of(site: Site) -> type[Warehouse]:
    if site.engine == "trino":
        from orchestration.warehouse.trino.writer import TrinoWarehouse

        return TrinoWarehouse
    if site.engine == "postgres":
        from orchestration.warehouse.postgres.writer import PostgresWarehouse

        return PostgresWarehouse
    from orchestration.warehouse.embedded.writer import DuckDBWarehouse

    return DuckDBWarehouse


def connect(site: Site, *, is_only_writer: bool = True) -> Warehouse:
    """Open the site's warehouse for writing.

    A scoring worker is not the only writer: it adds rows for the run that holds the warehouse.
    """
    return adapter_of(site)(site, is_only_writer=is_only_writer)


def open_reader(site: Site) -> Reader:
    if site.engine == "trino":
        from orchestration.warehouse.trino.reader import TrinoReader

        return TrinoReader(site)
    if site.engine == "postgres":
        from orchestration.warehouse.postgres.reader import PostgresReader

        return PostgresReader(site)
    from orchestration.warehouse.embedded.reader import DuckDBReader

    return DuckDBReader(site)
