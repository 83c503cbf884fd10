"""The geometry of a hospital's chart: recent inpatients, running into the forecast's range."""

from collections.abc import Iterable
from dataclasses import dataclass

from orchestration.warehouse.base import Row
from scoring.report.charts import Axis

WIDTH, HEIGHT = 560, 130
LEFT, RIGHT, TOP, BOTTOM = 36, 548, 8, 110


@dataclass(frozen=True)
class OccupancyChart:
    # The points of two lines and a polygon, as SVG takes them.
    past: str
    expected: str
    band: str
    now_x: float
    beds: int | None
    beds_y: float
    # Each is a place on its axis, and a label.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    counts: list[int]


def occupancy_chart(rows: list[Row]) -> OccupancyChart | None:
    """`rows` are one hospital's from `occupancy_outlook`, in order of time."""
    past = [row for row in rows if row["occupied"] is not None]
    if len(past) < 2:
        return None
    start, now, beds = rows[0]["counted_at"], past[-1], rows[0]["beds"]
    columns = ("occupied", "occupied_low", "occupied_high", "beds")
    values = [row[column] for row in rows for column in columns if row[column] is not None]
    margin = max((max(values) - min(values)) / 8, 3)
    across = Axis("", 0, (rows[-1]["counted_at"] - start).total_seconds())
    up = Axis("", max(min(values) - margin, 0), max(values) + margin)

    def x(row: Row) -> float:
        return round(
            float(across.place((row["counted_at"] - start).total_seconds(), LEFT, RIGHT)), 1
        )

    def y(value: float) -> float:
        return round(float(up.place(value, BOTTOM, TOP)), 1)

    def points(column: str, of: Iterable[Row] = rows) -> str:
        return " ".join(f"{x(row)},{y(row[column])}" for row in of if row[column] is not None)

    return OccupancyChart(
        past=points("occupied"),
        expected=points("expected_occupied"),
        band=f"{points('occupied_high')} {points('occupied_low', reversed(rows))}".strip(),
        now_x=x(now),
        beds=beds,
        beds_y=y(beds or 0),
        x_ticks=[
            (x(row), "Now" if row is now else "{0:%a} {0.day}".format(row["counted_at_local"]))
            for row in rows[(len(past) - 1) % 2 :: 2]
        ],
        y_ticks=[(y(tick), f"{tick:g}") for tick in up.ticks()],
        counts=[row["occupied"] for row in past],
    )
