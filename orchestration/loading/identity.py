"""What decides how stored rows are read. A change to it rebuilds every patient."""

from orchestration.warehouse import Warehouse


def source_identity(warehouse: Warehouse) -> list[object]:
    settings = warehouse.site.settings.input
    return [settings.source, settings.shifted_dates]
