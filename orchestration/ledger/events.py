"""The dbt macro that decides what followed a score within its horizon, for SQL outside dbt."""

from importlib.resources import files

import jinja2


def event_within(hours: float, predicted_at: str, ended_at: str, outcome: str, as_of: str) -> str:
    """Return SQL that gives a `scoring.follow_up.Event`. All but `hours` are SQL expressions."""
    source = files("dbt_project").joinpath("macros/events.sql").read_text(encoding="utf-8")
    macro = vars(jinja2.Template(source).module)["event_within"]
    return macro(hours, predicted_at, ended_at, outcome, as_of)
