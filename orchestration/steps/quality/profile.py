"""What a check of the whole run is, and the run that it measures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from orchestration.core.site import Site
from orchestration.ledger.runs import Publication
from orchestration.steps.quality.results import CheckResult
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.feeds.absence import Span
from scoring.feeds.checks import Category, Severity


@dataclass(frozen=True)
class RunProfile:
    """A built run, with the small tables that several checks read."""

    site: Site
    warehouse: Warehouse
    run_id: int
    published: Publication | None
    absent_tables: tuple[str, ...]
    fresh_at: datetime | None
    """When the feeds must be fresh. None means at the as-of time."""

    @cached_property
    def totals(self) -> Row:
        return self.warehouse.execute("select * from {marts}.run_profile")[0]

    @cached_property
    def feeds(self) -> dict[str, Span | None]:
        return {
            row["feed"]: Span(row["first_at"], row["last_at"]) if row["first_at"] else None
            for row in self.warehouse.execute("select * from {marts}.feed_profile")
        }

    @cached_property
    def account(self) -> list[Row]:
        """Each table's stored rows by fate: `earlier`, at the last publication, and `added`."""
        return self.warehouse.execute(
            """
            select table_name, disposition, reason,
                cast(sum(case when run_id = :run then 0 else row_count end) as bigint) as earlier,
                cast(sum(case when run_id = :run then 1 else -1 end * row_count) as bigint) as added
            from {ledger}.row_accounts
            where run_id in (:run, :published)
                and coalesce(reason, '') not in ('unchanged', 'forgotten')
            group by table_name, disposition, reason order by table_name
            """,
            run=self.run_id,
            published=self.published_run_id,
        )

    @property
    def published_run_id(self) -> int:
        return self.published.run_id if self.published else 0

    @property
    def published_as_of(self) -> datetime | None:
        return self.published.as_of if self.published else None


@dataclass(frozen=True)
class Measurement:
    value: float
    failure: str
    """What the operator reads if the value is outside its limits."""
    lowest: float | None = None
    highest: float | None = 0
    subject: str | None = None
    """With `severity`, given where it differs from the check's."""
    severity: Severity | None = None
    since: datetime | None = None
    finding: str | None = None

    @property
    def passes(self) -> bool:
        return self.value >= (self.lowest or 0) and (
            self.highest is None or self.value <= self.highest
        )


Measure = Callable[[RunProfile], Iterable[Measurement]]


@dataclass(frozen=True)
class Check:
    name: str
    subject: str
    category: Category
    severity: Severity
    unit: str
    description: str
    measure: Measure = lambda run: ()

    def results(self, measurements: Iterable[Measurement]) -> list[CheckResult]:
        """Return a result for each failed measurement or, with none, for the highest."""
        found = list(measurements) or [Measurement(0, "")]
        if failed := [each for each in found if not each.passes]:
            return [self._result(each) for each in failed]
        highest = max(found, key=lambda each: each.value)
        limits = highest.lowest, highest.highest
        return [self._result(Measurement(highest.value, self.description, *limits))]

    def _result(self, measurement: Measurement) -> CheckResult:
        return CheckResult(
            "wardcast",
            self.name,
            measurement.subject or self.subject,
            measurement.severity or self.severity,
            measurement.passes,
            float(measurement.value),
            measurement.failure,
            self.category,
            self.unit,
            measurement.lowest,
            measurement.highest,
            measurement.since,
            measurement.finding,
        )


def check(
    subject: str, category: Category, severity: Severity, unit: str
) -> Callable[[Measure], Check]:
    """Make a check of the function that measures it, with that function's name and docstring."""
    return lambda measure: Check(
        measure.__name__, subject, category, severity, unit, measure.__doc__ or "", measure
    )
