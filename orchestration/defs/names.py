"""What a site's definitions are called in Dagster."""

from dataclasses import dataclass

import dagster as dg

JOB_NAME = "daily"
QUEUE_TAG = "wardcast/queue"
SCORES = ("ledger", "scores")
FORECAST = ("ledger", "bed_forecast")
MONITORING = ("ledger", "model_performance")
UNFINISHED = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]


@dataclass(frozen=True)
class Namespace:
    """A prefix keeps a site's keys and names apart from others in the same deployment."""

    prefix: str = ""

    def key(self, *path: str) -> dg.AssetKey:
        return dg.AssetKey([self.prefix, *path] if self.prefix else path)

    def name(self, name: str) -> str:
        return f"{self.prefix}_{name}" if self.prefix else name

    @property
    def job(self) -> str:
        return self.name(JOB_NAME)

    @property
    def resource(self) -> str:
        return self.name("wardcast_site")

    def has_unfinished_run(self, instance: dg.DagsterInstance) -> bool:
        return bool(
            instance.get_runs(dg.RunsFilter(job_name=self.job, statuses=UNFINISHED), limit=1)
        )
