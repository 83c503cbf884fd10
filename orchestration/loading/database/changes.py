"""Finding, by a change column, the parts of a table that must be read.

The highest value seen would miss a row that commits late with a lower one. So the database
tallies the whole column in buckets, and a bucket is read when its tally is not what it was.
"""

import sqlalchemy as sa
from sqlalchemy.dialects import mssql

Tally = dict[int, str]
_MOST_BUCKETS = 1000


class ChangeColumn:
    """The expressions for one column. Numbers stand in the SQL, as GROUP BY takes no parameters."""

    def __init__(self, column: sa.ColumnElement, kind: sa.types.TypeEngine) -> None:
        self._column = column
        self.is_counter = isinstance(kind, sa.Integer | sa.Numeric | mssql.TIMESTAMP)
        self.width = 0

    def extent_query(self) -> sa.Select:
        return sa.select(sa.func.min(self._counter), sa.func.max(self._counter))

    def fit(self, lowest: int | None, highest: int | None) -> None:
        """Give a counter's buckets a power of ten as their width, so that it seldom changes."""
        self.width = 10 ** max(1, len(str((highest or 0) - (lowest or 0))) - 3)

    def tally_query(self) -> sa.Select:
        if self.is_counter:
            within = self._counter % _number(self.width)
        else:
            within = self._parts(hour=3600, minute=60, second=1)
        return sa.select(
            self._bucket, sa.func.count(), sa.func.sum(sa.cast(within, sa.BigInteger))
        ).group_by(self._bucket)

    def condition(self, before: Tally, now: Tally) -> sa.ColumnElement[bool]:
        """The newest buckets are always read, since a clock may not tick between two writes."""
        changed = {bucket for bucket, tally in now.items() if before.get(bucket) != tally}
        changed |= {max(tally) for tally in (before, now) if tally}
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


def _number(value: int) -> sa.ColumnElement[int]:
    return sa.literal_column(str(int(value)), sa.BigInteger)
