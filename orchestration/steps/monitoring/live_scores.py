"""Reading the scores that wards saw, for patients that their release was not fitted to."""

from datetime import date, datetime, time, timedelta
from typing import Any

import pandas as pd

from orchestration.core.site import Site
from orchestration.core.times import to_utc
from orchestration.ledger.events import event_within
from orchestration.steps.scores.discredited import FAULTY_REVISIONS
from orchestration.steps.scores.revisions import LIVE_WITHIN
from orchestration.steps.scores.scores import REVISIONS_PER_RUN
from orchestration.warehouse import Warehouse
from scoring.release import Release

# Current scores would count a patient once for every run, however many there are in a day.
IS_MONITORED = """
    scores.release_id is not null and scores.status != 'not_eligible' and case scores.kind
        when 'current' then false
        when 'landmark' then scores.is_live
        else coalesce(scores.is_timely, scores.is_live)
    end
"""
_FROM = f"""
    from {{ledger}}.score_revisions as scores
    inner join {{marts}}.admission_features as stays on scores.admission_id = stays.admission_id
    where {IS_MONITORED} and scores.release_id = :release and scores.run_id >= :first_run
        and (scores.shadow_of is not null) = :of_shadow
        and scores.prediction_time >= :since and scores.prediction_time < :until
        -- A frequent run scores an admission before its results are in, so the last try counts.
        and not exists (
            select 1 from {{ledger}}.score_revisions as later
            where later.admission_id = scores.admission_id and later.score_id = scores.score_id
                and later.revision_id > scores.revision_id and later.run_id >= :first_run
                and later.is_timely and later.kind not in ('landmark', 'current')
        )
        and scores.revision_id not in ({FAULTY_REVISIONS})
        and not exists (
            select 1 from {{ledger}}.withdrawn_scores as withdrawn
            where withdrawn.admission_id = scores.admission_id
                and withdrawn.scoring_run_id = scores.run_id
        )
        and (stays.ended_at is null or stays.ended_at >= scores.prediction_time)
        and (stays.admitted_at >= :trained_until or scores.prediction_time < :trained_since)
"""


def local(column: str) -> str:
    return f"timezone(:zone, timezone('UTC', {column}))"


def first_run_near(warehouse: Warehouse, since: datetime) -> int:
    """Return the first run that can hold a live score from after `since`, to bound a scan."""
    return 1 + warehouse.value(
        "select coalesce(max(run_id), 0) from {ledger}.run_ends"
        " where status = 'published' and as_of < :time",
        time=since - LIVE_WITHIN.to_pytimedelta(),
    )


def read_scores(
    site: Site,
    warehouse: Warehouse,
    release: Release,
    start: date,
    end: date,
    as_of: datetime,
    of_shadow: bool = False,
) -> pd.DataFrame:
    """Return the scores made from one local date to before another, with their stays' outcomes."""
    stay = "stays.spell_ended_at", "stays.outcome", ":as_of"
    event = event_within(release.horizon_hours or 0, "scores.prediction_time", *stay)
    scores = warehouse.read(
        f"""
        select
            scores.admission_id, stays.patient_id, scores.prediction_time, scores.risk,
            scores.linear_predictor, date_trunc('day', {local("scores.prediction_time")}) as date,
            stays.spell_ended_at as ended_at, stays.outcome, {event} as event,
            stays.hospital, stays.age, stays.male, stays.ethnicity,
            stays.has_covid, stays.covid_confirmed, stays.covid_vaccinated
        {_FROM}
        order by scores.revision_id
        """,
        zone=site.settings.timezone,
        as_of=as_of,
        of_shadow=of_shadow,
        **_parameters(site, warehouse, release, start, end),
    )
    return scores.to_pandas()


def read_inputs(
    site: Site, warehouse: Warehouse, release: Release, start: date, end: date
) -> pd.DataFrame:
    """Summarise each input of the same scores. An admission counts once, however long it stays."""
    inputs = warehouse.read(
        f"""
        select
            term,
            count(value) as admissions_recorded,
            cast(count(value) as double precision) / count(*) as share_recorded,
            avg(value) as mean_value,
            stddev_samp(value) as standard_deviation
        from (
            select terms.term, avg(terms.value) as value
            from {{ledger}}.score_terms as terms
            inner join (select scores.revision_id, scores.admission_id {_FROM}) as live
                on terms.revision_id = live.revision_id
            where terms.revision_id >= :first_run * {REVISIONS_PER_RUN}
            group by terms.term, live.admission_id
        ) as admissions
        group by term
        """,
        of_shadow=False,
        **_parameters(site, warehouse, release, start, end),
    )
    return inputs.to_pandas()


def _parameters(
    site: Site, warehouse: Warehouse, release: Release, start: date, end: date
) -> dict[str, Any]:
    def midnight(day: date) -> datetime:
        return to_utc(datetime.combine(day, time()), site.settings.zone)

    return {
        "release": release.release_id,
        "first_run": first_run_near(warehouse, midnight(start)),
        "since": midnight(start),
        "until": midnight(end),
        "trained_since": midnight(release.training_window.start),
        "trained_until": midnight(release.training_window.end + timedelta(days=1)),
    }
