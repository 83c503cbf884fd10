"""The [alerts] section."""

from orchestration.settings.section import Section


class AlertSettings(Section):
    pass
