"""Access to the warehouse, the same on every engine."""

from orchestration.site import Site
from orchestration.warehouse.base import Warehouse


def connect(site: Site) -> Warehouse:
    """Open the site's warehouse for writing. Only the engine in use is imported."""
    if not site.is_embedded:
        from orchestration.warehouse.postgres import PostgresWarehouse

        return PostgresWarehouse(site)
    from orchestration.warehouse.embedded import DuckDBWarehouse

    return DuckDBWarehouse(site)
