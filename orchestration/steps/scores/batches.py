"""Reading patients' admissions in batches of bounded size, each independent of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from orchestration.warehouse import Warehouse

BATCH_ADMISSIONS = 10_000


@dataclass(frozen=True)
class Batch:
    warehouse: Warehouse
    number: int
    size: int

    @property
    def condition(self) -> str:
        """An SQL condition on `admission_id` that selects this batch."""
        return (
            "admission_id in (select batches.admission_id from {staging}.scoring_batches as batches"
            f" where batches.number = {self.number})"
        )

    def query(self, columns: Sequence[str], table: str) -> str:
        return f"select {', '.join(columns)} from {table} where {self.condition}"

    def read(
        self, columns: Sequence[str], table: str, where: str = "true", **values: Any
    ) -> pd.DataFrame:
        query = f"{self.query(columns, table)} and ({where})"
        return self.warehouse.read(query, **values).to_pandas()


def plan_batches(warehouse: Warehouse, admissions: str, at_least: int = 1) -> list[Batch]:
    """Split the admissions of a query, which also names their patients. No patient is split."""
    size = f"least({BATCH_ADMISSIONS}, ceil(count(*) over () / {at_least}.0))"
    warehouse.execute(
        f"""
        delete from {{staging}}.scoring_batches;
        insert into {{staging}}.scoring_batches (admission_id, number)
        select admission_id,
            cast(floor(
                (rank() over (order by coalesce(patient_id, admission_id)) - 1) / {size}
            ) as integer) as number
        from ({admissions}) as admissions
        """
    )
    warehouse.analyze("{staging}.scoring_batches")
    return stored_batches(warehouse)


def stored_batches(warehouse: Warehouse) -> list[Batch]:
    return [
        Batch(warehouse, **row)
        for row in warehouse.execute(
            "select number, count(*) as size from {staging}.scoring_batches"
            " group by number order by number"
        )
    ]
