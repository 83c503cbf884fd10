"""Reading one published state of the marts into memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter

from orchestration.core.errors import NothingYetError, WardcastError
from orchestration.core.site import Site
from orchestration.ledger.events import event_within
from orchestration.ledger.releases import active_release, refuse_changed_nature
from orchestration.ledger.runs import last_publication, marts_are_published
from orchestration.ledger.schema import migrate
from orchestration.steps.access import holding
from orchestration.steps.erasures import finish_erasures
from orchestration.steps.quality.exposures import read_exposures
from orchestration.steps.quality.history import read_findings
from orchestration.steps.scores.batches import plan_batches
from orchestration.warehouse import Warehouse
from scoring.blup import TRAJECTORY_COLUMNS
from scoring.faults import Fault
from scoring.fitting.history import SiteHistory, columns_for
from scoring.fitting.options import Scope
from scoring.release import Release
from scoring.specification import ADMISSIONS, LANDMARKS, TRAJECTORIES


@contextmanager
def settled_marts(site: Site) -> Iterator[Warehouse]:
    """The warehouse, with no run able to change it, if its marts are those that were published."""
    with holding(site) as warehouse:
        migrate(site, warehouse)
        finish_erasures(site, warehouse)
        started = warehouse.value("select max(run_id) from {ledger}.run_starts")
        if started is None:
            raise NothingYetError
        if not marts_are_published(warehouse):
            raise WardcastError(
                f"Run {started} did not publish, or dbt has been run by hand since, so the marts "
                "may hold data that has not passed the checks. See `wardcast status`, put right "
                "any failure, and `wardcast run` first."
            )
        refuse_changed_nature(site, warehouse)
        yield warehouse


def read_history(
    site: Site,
    warehouse: Warehouse,
    wanted: Sequence[Release],
    scope: Scope,
    say: Callable[[str], None],
) -> SiteHistory:
    """Read what it takes to apply the `wanted` releases and their models' releases in use."""
    models: dict[str, None] = dict.fromkeys(release.model for release in wanted)
    active = {model: found for model in models if (found := active_release(site, warehouse, model))}
    columns = columns_for([*wanted, *active.values()])
    stays = warehouse.read("select admission_id, patient_id from {marts}.admission_features")
    chosen = _sample(stays, scope)
    with warehouse.temporary_table("sampled_stays", "(admission_id text, patient_id text)"):
        warehouse.append("sampled_stays", chosen)
        batches = plan_batches(warehouse, "select * from sampled_stays")

    def read(table: str, names: Sequence[str], *order: str) -> pd.DataFrame:
        parts = [warehouse.read(f"select {', '.join(names)} from {table} where false")]
        for place, batch in enumerate(batches, start=1):
            say(f"Reading the marts: batch {place} of {len(batches)}")
            parts.append(warehouse.read(batch.query(names, table)))
        # Resampling goes by position, so a seed needs the same order on every engine.
        keys = [(name, "ascending") for name in ("admission_id", *order)]
        frame = pa.concat_tables(parts).sort_by(keys).to_pandas()
        # Arrow would otherwise keep two copies' worth of memory, which NumPy cannot use.
        parts.clear()
        pa.default_memory_pool().release_unused()
        return frame

    published, settings = last_publication(warehouse), site.settings
    assert published
    landmarks = trajectories = pd.DataFrame()
    if LANDMARKS in columns:
        horizons = {
            f"{each.model}_event": each.horizon_hours for each in wanted if each.horizon_hours
        }
        names = [*columns[LANDMARKS], "hours_to_end", *horizons]
        landmarks = read(_followed_landmarks(horizons, published.as_of), names, "prediction_time")
    if any(release.specification.reads_trajectories for release in wanted):
        trajectories = read("{marts}." + TRAJECTORIES, TRAJECTORY_COLUMNS, "concept", "day")
    return SiteHistory(
        admissions=read("{marts}." + ADMISSIONS, columns[ADMISSIONS]),
        landmarks=landmarks,
        trajectories=trajectories,
        as_of=published.as_of,
        timezone=settings.timezone,
        is_synthetic=settings.demo,
        faults=TypeAdapter(dict[str, Fault]).validate_json(published.faults),
        exposures=read_exposures(
            warehouse,
            read_findings(warehouse, published.run_id),
            "admission_id in (select admission_id from {staging}.scoring_batches)",
        ),
        active=active,
        unsampled_admissions=len(stays) - len(chosen),
    )


def read_as_of_scores(warehouse: Warehouse, release: Release, as_of: datetime) -> pd.DataFrame:
    """Return a release's first as-of score of each patient's day, whether shown or in shadow."""
    event = event_within(release.horizon_hours or 0, "scores.prediction_time", *_stay(as_of))
    query = " union all ".join(
        f"""
        select scores.admission_id, scores.prediction_time, scores.prediction_date, scores.risk,
            scores.linear_predictor, board.news2_shown as news2, {event} as event
        from {{reporting}}.{view} as scores
        inner join {{marts}}.admission_features as stays on scores.admission_id = stays.admission_id
        left join {{ledger}}.board_patients as board
            on scores.run_id = board.run_id and scores.admission_id = board.admission_id
        where scores.kind = 'current' and scores.release_id = :release
            and scores.linear_predictor is not null
            and (stays.ended_at is null or stays.ended_at > scores.prediction_time)
        """
        for view in ("scores", "shadow_scores")
    )
    scores = warehouse.read(query, release=release.release_id).to_pandas()
    ordered = scores.sort_values(["admission_id", "prediction_time"])
    return ordered.drop_duplicates(["admission_id", "prediction_date"])


def _stay(as_of: datetime) -> tuple[str, str, str]:
    return "stays.spell_ended_at", "stays.outcome", f"timestamp '{as_of:%Y-%m-%d %H:%M:%S.%f}'"


def _followed_landmarks(horizons: Mapping[str, float], as_of: datetime) -> str:
    """Return SQL for the landmarks, with a column for the event within each horizon."""
    events = "".join(
        f", {event_within(hours, 'features.prediction_time', *_stay(as_of))} as {column}"
        for column, hours in horizons.items()
    )
    return f"""(
        select features.*, outcomes.hours_to_end{events}
        from {{marts}}.landmark_features as features
        inner join {{marts}}.landmark_outcomes as outcomes
            on features.admission_id = outcomes.admission_id
            and features.prediction_time = outcomes.prediction_time
        inner join {{marts}}.admission_features as stays
            on features.admission_id = stays.admission_id
        where features.kind = 'landmark'
    ) as landmarks"""


def _sample(stays: pa.Table, scope: Scope) -> pa.Table:
    """The admissions of at most `max_patients` patients, chosen at random."""
    patients = pc.unique(stays["patient_id"]).sort()
    drawn = np.random.default_rng(scope.seed).permutation(len(patients))[: scope.max_patients]
    return stays.filter(pc.is_in(stays["patient_id"], patients.take(drawn)))
