"""Reading what the ward board is made from, and writing it to the ledger."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from orchestration.core.site import Site
from orchestration.ledger.promotion import evidence_on, is_whole, standing_refusals
from orchestration.ledger.releases import active_release, held
from orchestration.ledger.rows import append_rows, discard_unpublished
from orchestration.steps.scores.changes import read_changes, read_recent_scores
from orchestration.steps.scores.dimensions import record_dimensions
from orchestration.steps.scores.inpatient_scores import read_for_board
from orchestration.steps.scores.takedowns import restate_board
from orchestration.warehouse import Warehouse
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
    recent = read_recent_scores(warehouse, as_of)
    changes = read_changes(warehouse, recent, as_of)
    release = active_release(site, warehouse, RISK.name)
    return BoardInputs(
        as_of=as_of,
        timezone=site.settings.timezone,
        thresholds=site.settings.board,
        inpatients=inpatients,
        readings=warehouse.read("select * from {marts}.inpatient_readings").to_pandas(),
        scores=scores.merge(changes, "left", ["admission_id", "model"]),
        earlier_risks=recent[recent["model"] == RISK.name],
        earlier_priorities=_earlier_priorities(warehouse, as_of),
        exposures=exposures,
        absent_feeds=[feed for feed, fault in absent.items() if not fault.until],
        expects_risk=bool(release and release.gives_risks),
        validated_releases=validated_releases(site, warehouse),
    )


def _earlier_priorities(warehouse: Warehouse, as_of: datetime) -> dict[str, str] | None:
    """Return the priorities on the last board of an earlier time, if there is one."""
    run_id = warehouse.value(
        "select max(run_id) from {ledger}.run_ends where status = 'published' and as_of < :now",
        now=as_of,
    )
    query = "select admission_id, priority from {ledger}.board_patients where run_id = :run"
    rows = warehouse.execute(query, run=run_id or 0)
    return {row["admission_id"]: row["priority"] for row in rows} if run_id else None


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
