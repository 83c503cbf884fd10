"""Reading what the ward board is made from, and writing it to the ledger."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from orchestration.core.site import Site
from orchestration.ledger.promotion import evidence_on, is_whole, standing_refusals
from orchestration.ledger.releases import active_release, held
from orchestration.ledger.rows import append_rows, discard_unpublished
from orchestration.steps.scores.dimensions import record_dimensions
from orchestration.steps.scores.discredited import FAULTY_REVISIONS
from orchestration.steps.scores.inpatient_scores import read_for_board
from orchestration.steps.scores.takedowns import restate_board
from orchestration.warehouse import Warehouse
from scoring.board import trend
from scoring.board.assembly import FEATURES, BoardInputs, assemble_board
from scoring.board.columns import unpivot
from scoring.board.discharge_review import RANKED_BY
from scoring.board.priority import RISK
from scoring.faults import Fault

TABLES = ("board_patients", "board_scores")


def record_board(
    site: Site, warehouse: Warehouse, run_id: int, as_of: datetime, absent: Mapping[str, Fault]
) -> None:
    """Write the run's board, the wards' totals, and the restated copy if anything is taken down."""
    discard_unpublished(warehouse, TABLES)
    board = warehouse.read(
        f"select inpatients.*, features.{', features.'.join(FEATURES)}"
        " from {marts}.inpatients as inpatients"
        " left join {marts}.landmark_features as features"
        " on inpatients.admission_id = features.admission_id and features.kind = 'current'"
    ).to_pandas()
    if len(board):
        board = assemble_board(_inputs(site, warehouse, board, as_of, absent))
        for table, rows in zip(TABLES, unpivot(board), strict=True):
            append_rows(warehouse, table, rows, run_id)
    record_dimensions(site, warehouse, run_id, board)
    restate_board(site, warehouse, run_id)


def _inputs(
    site: Site,
    warehouse: Warehouse,
    inpatients: pd.DataFrame,
    as_of: datetime,
    absent: Mapping[str, Fault],
) -> BoardInputs:
    scores, exposures = read_for_board(warehouse)
    release = active_release(site, warehouse, RISK.name)
    return BoardInputs(
        as_of=as_of,
        timezone=site.settings.timezone,
        thresholds=site.settings.board,
        inpatients=inpatients,
        readings=warehouse.read("select * from {marts}.inpatient_readings").to_pandas(),
        scores=scores,
        earlier_risks=_earlier_risks(warehouse, as_of),
        exposures=exposures,
        absent_feeds=[feed for feed, fault in absent.items() if not fault.until],
        expects_risk=bool(release and release.gives_risks),
        validated_releases=validated_releases(site, warehouse),
    )


def _earlier_risks(warehouse: Warehouse, as_of: datetime) -> pd.DataFrame:
    return warehouse.read(
        f"select {', '.join(trend.COLUMNS)} from {{reporting}}.scores"
        " where model = :model and kind = 'current' and prediction_time > :since"
        " and admission_id in (select admission_id from {marts}.inpatients)"
        f" and revision_id not in ({FAULTY_REVISIONS})"
        # Current scores are never revised, so those that a rebuild outdates are left out.
        " and run_id >= (select max(run_id) from {ledger}.run_starts where rebuilds_everyone)",
        model=RISK.name,
        since=as_of - trend.LOOK_BACK,
    ).to_pandas()


def validated_releases(site: Site, warehouse: Warehouse) -> set[str]:
    """Return the releases that may rank the review: those that met every limit for promotion.

    Evidence from a time when the site scored another population does not count.
    """
    of_population = warehouse.read(
        """
        select assessments.assessment_id from {ledger}.assessments as assessments
        inner join (
            select made.assessment_id, max(earlier.run_id) as run_id
            from {ledger}.assessments as made
            inner join {reporting}.publications as earlier
                on made.as_of = earlier.as_of and earlier.published_at <= made.made_at
            group by made.assessment_id
        ) as bases on assessments.assessment_id = bases.assessment_id
        inner join {reporting}.publications as runs on bases.run_id = runs.run_id
        where assessments.model = :model and runs.population = :population
        """,
        model=RANKED_BY.name,
        population=site.settings.population,
    )[0].to_pylist()
    validated = set()
    for name, release in held(warehouse, RANKED_BY.name).items() if of_population else ():
        made = [
            row for row in evidence_on(warehouse, release) if row["assessment_id"] in of_population
        ]
        whole = [row for row in made if row["release_id"] == name and is_whole(row)]
        if whole and whole[-1]["passed"] and not standing_refusals(made, None):
            validated.add(name)
    return validated
