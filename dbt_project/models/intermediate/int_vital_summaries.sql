{% set others = {
    'worst_alertness': greatest_of([pivoted('alertness', 'day_max'), alertness_from(pivoted('gcs', 'day_min'))]),
    'urine_output_total': round_half_up(pivoted('urine_output', 'day_mean * day_count'), 2),
    'vital_sign_count': 'sum(day_count) filter (where concept in ' ~ quoted_list(news2_signs()) ~ ')',
} %}
{% for concept in counted_signs() %}
    {% do others.update({concept ~ '_count': pivoted(concept, 'day_count')}) %}
{% endfor %}

with pressures as (
    select
        point_id,
        seconds_old,
        coalesce(
            {{ reading_of('mean_arterial_pressure') }},
            ({{ reading_of('systolic_bp') }} + 2 * {{ reading_of('diastolic_bp') }}) / 3
        ) as value
    from (
        {{ observations_at_points(['systolic_bp', 'diastolic_bp', 'mean_arterial_pressure'], 2880) }}
    ) as readings
    group by point_id, seconds_old
),

gases as (
    select
        point_id,
        observed_at,
        min(seconds_old) as seconds_old,
        {{ reading_of('pao2') }} as pao2,
        {{ reading_of('pf_ratio') }} as pf_ratio
    from ({{ observations_at_points(['pao2', 'pf_ratio'], 2880) }}) as readings
    group by point_id, observed_at
),

paired_gases as (
    select
        gases.point_id,
        gases.seconds_old,
        coalesce(
            gases.pf_ratio,
            gases.pao2
            / {{ first_by('oxygen.fio2_entry', nearness('gases.observed_at', 'oxygen.observed_at')) }}
        ) as value
    from gases
    left join {{ ref('int_oxygen_states') }} as oxygen
        on
            gases.point_id = oxygen.point_id
            and oxygen.fio2_entry is not null
            and abs(oxygen.seconds_old - gases.seconds_old) <= 3600
    group by gases.point_id, gases.seconds_old, gases.pao2, gases.pf_ratio
),

readings as (
    {{ observations_by_day(news2_signs() + ['gcs', 'alertness', 'fio2', 'urine_output']) }}
    union all
    {{ values_by_day('pressures', 'mean_arterial_pressure', 'value') }}
    union all
    {{ values_by_day('paired_gases', 'pf_ratio', 'value') }}
    union all
    {{ values_by_day(ref('int_oxygen_states'), 'sf_ratio', 'sf_ratio') }}
)

select * from ({{ day_summaries('readings', summarised_vital_signs(), others) }}) as summaries
