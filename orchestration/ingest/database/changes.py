"""Finding, by a change column, the parts of a table that must be read.

The highest value seen would miss a row that commits late with a lower one. So the database
tallies the whole column in buckets, and a bucket is read when its tally is not what it was.
"""

from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.dialects import mssql

from orchestration.core.times import now

Tally = dict[int, str]
_MOST_BUCKETS = 1000


class ChangeColumn:
    """The expressions for one column. Numbers stand in the SQL, as GROUP BY takes no parameters."""

    def __init__(self, column: sa.ColumnElement, kind: sa.types.TypeEngine) -> None:
        self._column = column
        self.is_counter = isinstance(kind, sa.Integer | sa.Numeric | mssql.TIMESTAMP)
        self._is_date = isinstance(kind, sa.Date)
        self.width = 0

    def extent_query(self) -> sa.Select:
        return sa.select(sa.func.min(self._counter), sa.func.max(self._counter))

    def fit(self, lowest: int | None, highest: int | None) -> None:
        """Give a counter's buckets a power of ten as their width, so that it seldom changes."""
        self.width = 10 ** max(1, len(str((highest or 0) - (lowest or 0))) - 3)

    def tally_query(self) -> sa.Select:
        if self.is_counter:
            within = self._counter % _number(self.width)
        elif self._is_date:
            within = _number(0)
        else:
            within = self._parts(hour=3600, minute=60, second=1)
        return sa.select(
            self._bucket, sa.func.count(), sa.func.sum(sa.cast(within, sa.BigInteger))
        ).group_by(self._bucket)

    def condition(self, before: Tally, after: Tally) -> sa.ColumnElement[bool]:
        """Select the changed buckets, and the newest, as a clock may not tick between writes."""
        changed = {bucket for bucket, tally in after.items() if before.get(bucket) != tally}
        changed |= {max(tally) for tally in (before, after) if tally}
        if self._is_date:
            changed.update(_last_days(before))
        if not before or len(changed) > _MOST_BUCKETS:
            return sa.true()
        return self._bucket.in_(list(map(_number, sorted(changed)))) | self._bucket.is_(None)

    @property
    def _counter(self) -> sa.ColumnElement[int]:
        return sa.cast(self._column, sa.BigInteger)

    @property
    def _bucket(self) -> sa.ColumnElement[int]:
        if self.is_counter:
            return self._counter - self._counter % _number(self.width)
        return self._parts(year=10_000, month=100, day=1)

    def _parts(self, **weights: int) -> sa.ColumnElement[int]:
        first, second, third = (
            sa.extract(part, self._column) * _number(weight) for part, weight in weights.items()
        )
        return first + second + third


def _last_days(tally: Tally) -> list[int]:
    """Return the last two days of a tally, whose rows may since have changed on the same date."""
    tomorrow = int(f"{now() + timedelta(days=1):%Y%m%d}")
    return sorted(day for day in tally if day <= tomorrow)[-2:]


def _number(value: int) -> sa.ColumnElement[int]:
    return sa.literal_column(str(int(value)), sa.BigInteger)
