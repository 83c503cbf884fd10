with contested as (
    select key_hash
    from {{ ref('stg_observation_readings') }}
    where key_hash is not null
    group by key_hash
    having count(*) > 1
),

keyed as (
    select
        {{ revisable_columns('readings') }},
        readings.value,
        readings.observation_id,
        readings.is_coded,
        {% for concept, name in [('concept', 'measurement'), ('key_concept', 'charted_as')] %}
            {{ joined([
                'readings.patient_id', "'|'", 'readings.' ~ concept, "'|'", 'readings.specimen', "'|'",
                'readings.observed_at'
            ]) }} as {{ name }},
        {% endfor %}
        not readings.is_cancelled
        and readings.problem is null
        and readings.unused is null as has_value
    from {{ ref('stg_observation_readings') }} as readings
    inner join contested on readings.key_hash = contested.key_hash
),

identified as (
    select
        *,
        coalesce('id|' || observation_id, 'at|' || charted_as) as result_key
    from keyed
),

-- A version with no report time applies backwards: a cancellation to every version delivered so far,
-- and an edit to the others that have none.
standing as (
    select
        *,
        _file_id > coalesce(
            max(case when is_cancelled and not is_reported then _file_id end) over same_result, -1
        )
        and (
            is_reported
            or _file_id = max(case when not is_reported then _file_id end) over same_result
        ) as stands
    from identified
    window same_result as (partition by result_key)
),

timeline as (
    select
        result_key,
        available_at,
        max(_file_id) as winning_file_id,
        max(case when is_cancelled then _file_id end) as cancelling_file_id,
        lead(available_at) over (partition by result_key order by available_at) as superseded_at
    from standing
    where stands
    group by result_key, available_at
),

{% set wins %}
    coalesce(
        standing.stands and standing._file_id = timeline.winning_file_id
        and timeline.cancelling_file_id is distinct from timeline.winning_file_id,
        false
    )
{% endset %}
judged as (
    select
        standing.*,
        -- A losing version gets an empty period in force, which also marks one that was set aside.
        case when {{ wins }} then timeline.superseded_at else standing.available_at end as superseded_at,
        standing.has_value and {{ wins }} as is_in_force
    from standing
    left join timeline
        on
            standing.result_key = timeline.result_key
            and standing.available_at = timeline.available_at
),

ranked as (
    select
        *,
        row_number() over (
            partition by result_key, measurement, available_at, is_in_force, value
            order by _file_id, _line
        ) as copy_number
    from judged
)

select
    *,
    case
        when is_coded then max(value) over same_version
        else
            avg(case when copy_number = 1 then floor(value * 1000000 + 0.5) end) over same_version
            / 1000000
    end as merged_value,
    case
        when not is_in_force then 'superseded'
        when row_number() over (same_version order by _file_id, _line) > 1 then 'duplicate'
    end as version_fate
from ranked
window same_version as (partition by result_key, measurement, available_at, is_in_force)
