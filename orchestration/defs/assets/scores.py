"""The scores, as one asset with a step for each worker."""

from collections.abc import Sequence
from typing import Any

import dagster as dg

from orchestration.core.site import Site
from orchestration.defs.metadata import rows_of_run, ui_metadata
from orchestration.defs.names import SCORES, Namespace
from orchestration.defs.resource import session_of
from orchestration.steps import score
from scoring.registry import MODELS
from scoring.specification import ADMISSIONS, LANDMARKS, TRAJECTORIES

_SCORED_MARTS = (
    LANDMARKS,
    ADMISSIONS,
    TRAJECTORIES,
    "inpatients",
    "inpatient_readings",
    "ward_beds",
    "run_profile",
)


def assets(site: Site, names: Namespace) -> dg.AssetsDefinition:
    own_marts = [model.dbt_model for model in MODELS.values() if model.dbt_model]
    marts = [*_SCORED_MARTS, *own_marts]
    workers = site.settings.warehouse.scoring_workers

    def op(name: str, after: Sequence[str]) -> Any:
        return dg.op(
            name=names.name(name),
            ins={each: dg.In(dg.Nothing) for each in after},
            out=dg.Out(dg.Nothing),
            required_resource_keys={names.resource},
        )

    @op("batch", marts)
    def batch(context: dg.OpExecutionContext) -> None:
        session = session_of(context, names)
        with session.step(context) as run_id:
            score.split_into_batches(session.site, run_id, session.say)

    def worker(number: int) -> dg.OpDefinition:
        @op(f"worker_{number + 1}", ["batches"])
        def score_batches(context: dg.OpExecutionContext) -> None:
            session = session_of(context, names)
            with session.step(context, is_shared=workers > 1) as run_id:
                score.score(session.site, run_id, session.say, number)

        return score_batches

    @op("board", ["scores"])
    def board(context: dg.OpExecutionContext) -> None:
        session = session_of(context, names)
        with session.step(context) as run_id:
            score.record_board(session.site, run_id, session.say)
        counts = ui_metadata(
            context,
            session.site,
            lambda warehouse: {
                "scores": rows_of_run(warehouse, "{ledger}.score_revisions", run_id)
            },
        )
        context.add_output_metadata(counts["scores"])

    @dg.graph(name=names.name("score"), ins={name: dg.GraphIn() for name in marts})
    def scores(**inputs: Any) -> Any:
        batches = batch(**inputs)
        return board([worker(number)(batches) for number in range(workers)])

    return dg.AssetsDefinition.from_graph(
        scores,
        keys_by_input_name={name: names.key("marts", name) for name in marts},
        keys_by_output_name={"result": names.key(*SCORES)},
        descriptions_by_output_name={
            "result": "New and revised scores, and the ward board. No reader sees them until they "
            "are published."
        },
        group_name=names.name("scores"),
    )
