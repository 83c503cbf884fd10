"""Reading a run's admissions in batches of bounded size, each independent of the others."""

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
        """SQL that is true of this batch's `admission_id`s."""
        return (
            "admission_id in (select batches.admission_id from {staging}.scoring_batches as batches"
            f" where batches.number = {self.number})"
        )

    def read(
        self, columns: list[str], table: str, where: str = "true", **values: Any
    ) -> pd.DataFrame:
        query = f"select {', '.join(columns)} from {table} where {self.condition} and ({where})"
        return self.warehouse.read(query, **values).to_pandas()


def plan_batches(warehouse: Warehouse, run_id: int, also: str) -> list[Batch]:
    """Split the admissions that this run rebuilt, and those that meet the SQL condition `also`."""
    warehouse.execute("drop table if exists {staging}.scoring_batches")
    warehouse.execute(
        "create table {staging}.scoring_batches as select admission_id,"
        f" cast(floor((row_number() over () - 1) / {BATCH_ADMISSIONS}.0) as integer) as number"
        " from {staging}.builds where admission_id != ''"
        f" and (run_id = {run_id} or {also})"
    )
    warehouse.analyze("{staging}.scoring_batches")
    return [
        Batch(warehouse, **row)
        for row in warehouse.execute(
            "select number, count(*) as size from {staging}.scoring_batches"
            " group by number order by number"
        )
    ]
