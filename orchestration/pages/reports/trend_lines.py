"""Each inpatient's last week as a small line. All share one scale, so that they compare."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader
from scoring.models.news2 import BANDS

WIDTH, HEIGHT, _MARGIN = 84, 32, 3
SPAN = timedelta(days=7)
_HIGHEST_NEWS2 = 15
_LOWEST_RISK = 0.001


@dataclass(frozen=True)
class Line:
    path: str
    guide: float
    """The height at which the raised band begins."""
    values: list[float]


def trend_lines(reader: Reader, publication: Row, board: list[Row]) -> dict[tuple[str, str], Line]:
    """Return the lines by admission and model. Each ends at the board's figure.

    A line of risks holds only those from the release that the board shows.
    """
    as_of = publication["as_of"]
    series: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in reader.rows(
        """
        select
            scores.admission_id, scores.model, scores.prediction_time,
            case
                when scores.model = 'news2' then scores.points
                when scores.release_id = board.dynamic_48h_release_id then scores.risk
            end as value
        from {reporting}.scores as scores
        inner join {reporting}.ward_board as board on scores.admission_id = board.admission_id
        where
            scores.model in ('dynamic_48h', 'news2') and scores.kind in ('landmark', 'current')
            and scores.prediction_time >= :since
            and (scores.model != 'news2' or scores.prediction_time < board.as_of)
            and scores.model not in (
                select model from {reporting}.takedowns where kind = 'suspension'
            )
        order by scores.prediction_time, scores.kind desc
        """,
        since=as_of - SPAN,
    ):
        series[row["admission_id"], row["model"]].append(row)
    for row in board:
        series[row["admission_id"], "news2"].append(
            {"prediction_time": as_of, "value": row["news2_shown"]}
        )
    scales = {
        "dynamic_48h": (_risk_height, publication["raised_risk"]),
        "news2": (_news2_height, BANDS["medium"]),
    }
    return {
        key: _line(rows, as_of, *scales[key[1]])
        for key, rows in series.items()
        if any(row["value"] is not None for row in rows)
    }


def _risk_height(risk: float) -> float:
    return 1 - math.log(max(risk, _LOWEST_RISK)) / math.log(_LOWEST_RISK)


def _news2_height(points: float) -> float:
    return min(points / _HIGHEST_NEWS2, 1)


def _line(rows: list[Row], as_of: datetime, height: Callable[[float], float], guide: float) -> Line:
    def y(value: float) -> float:
        return round(HEIGHT - _MARGIN - height(value) * (HEIGHT - 2 * _MARGIN), 1)

    steps, is_drawing = [], False
    for row in rows:
        if row["value"] is not None:
            x = WIDTH - _MARGIN - (as_of - row["prediction_time"]) / SPAN * (WIDTH - 2 * _MARGIN)
            place = f"{x:.1f} {y(row['value'])}"
            # A step of no length shows as a dot, so a score between two gaps is still seen.
            steps.append(f"L{place}" if is_drawing else f"M{place}h0")
        is_drawing = row["value"] is not None
    values = [row["value"] for row in rows if row["value"] is not None]
    return Line("".join(steps), y(guide), values)
