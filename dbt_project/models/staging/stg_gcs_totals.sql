{{ config(materialized='ephemeral') }}

-- A total stands while all three of its parts do. Parts that never make one give a total that is
-- set aside, so that an assessment which cannot be read is not taken for no assessment.
{% set is_gcs = "concept in ('gcs_eye', 'gcs_verbal', 'gcs_motor', 'gcs')" %}

with readings as (
    select * from {{ ref('stg_observation_readings') }}
    where {{ is_gcs }} and key_hash is not null and not is_implied
),

versions as (
    {{ observation_versions('readings', is_gcs) }}
),

parts as (
    select
        *,
        problem is null and version_fate is null as is_read
    from versions
    where
        not is_cancelled and not is_borrowed and unused is null and stay_number is not null
        and (version_fate is null or (problem is not null and superseded_at is null))
),

-- Each part is added when it is reported and taken away when it is replaced. Running sums then give
-- the total, with no join for a planner to misjudge.
changes as (
    {% for time, sign in [('available_at', 1), ('superseded_at', -1)] %}
        select
            patient_id,
            observed_at,
            stay_number,
            concept,
            value,
            remark,
            is_reported,
            _file_id,
            _line,
            {{ time }} as changed_at,
            {{ sign }} as direction
        from parts
        where is_read and concept != 'gcs' and {{ time }} is not null
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

sums as (
    select
        patient_id,
        max(stay_number) as stay_number,
        observed_at,
        bool_or(is_reported) as is_reported,
        max(_file_id) as _file_id,
        max(_line) as _line,
        {% for part in ['eye', 'verbal', 'motor'] %}
            {% set counted = "case when concept = 'gcs_" ~ part ~ "' then direction else 0 end" %}
            sum(sum({{ counted }} * floor(value * 1000000 + 0.5))) over so_far
            / nullif(sum(sum({{ counted }})) over so_far, 0) / 1000000 {{ '+' if not loop.last }}
        {% endfor %} as value,
        changed_at as available_at,
        lead(changed_at) over (partition by patient_id, observed_at order by changed_at) as superseded_at,
        case
            when sum(sum(case when remark = 'partial_gcs' then direction else 0 end)) over so_far > 0
                then 'partial_gcs'
        end as remark
    from changes
    group by patient_id, observed_at, changed_at
    window so_far as (partition by patient_id, observed_at order by changed_at rows unbounded preceding)
),

assessments as (
    select
        patient_id,
        observed_at,
        max(stay_number) as stay_number,
        max(available_at) as available_at,
        max(_file_id) as _file_id,
        max(_line) as _line,
        bool_or(concept = 'gcs' and is_read) as has_charted_total,
        count(distinct case when is_read then concept end) as parts_read
    from parts
    where superseded_at is null
    group by patient_id, observed_at
    having bool_or(concept != 'gcs')
),

totals as (
    select
        *,
        cast(null as varchar) as problem
    from sums
    where value is not null

    union all

    select
        patient_id,
        stay_number,
        observed_at,
        false as is_reported,
        _file_id,
        _line,
        null as value,
        available_at,
        null as superseded_at,
        null as remark,
        'incomplete_gcs' as problem
    from assessments
    where parts_read < 3 and not has_charted_total
)

select
    *,
    {{ quick_hash(['patient_id', 'observed_at']) }} as key_hash,
    'gcs' as concept,
    true as is_implied,
    {% for column in ['is_borrowed', 'is_cancelled', 'spans_stays', 'lacks_its_stay'] %}
        false as {{ column }},
    {% endfor %}
    {% for column in ['code', 'specimen', 'unused', 'failed_subject', 'failed_word', 'claimed_admission_id'] %}
        {{ no_text() }} as {{ column }}{{ ',' if not loop.last }}
    {% endfor %}
from totals
