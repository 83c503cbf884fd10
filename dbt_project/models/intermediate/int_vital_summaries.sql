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
    {{ observations_by_day(['heart_rate', 'temperature', 'respiratory_rate']) }}
    union all
    {{ values_by_day('pressures', 'mean_arterial_pressure', 'value') }}
    union all
    {{ values_by_day('paired_gases', 'pf_ratio', 'value') }}
    union all
    {{ values_by_day(ref('int_oxygen_states'), 'sf_ratio', 'sf_ratio') }}
)

select * from ({{ day_summaries('readings', summarised_vital_signs()) }}) as summaries
