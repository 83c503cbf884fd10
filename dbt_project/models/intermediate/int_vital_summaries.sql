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
    select
        point_id,
        seconds_old,
        concept,
        value
    from (
        {{ observations_at_points(['heart_rate', 'temperature', 'respiratory_rate'], 2880) }}
    ) as measured

    {% for concept, rows, value in [
        ('mean_arterial_pressure', 'pressures', 'value'),
        ('pf_ratio', 'paired_gases', 'value'),
        ('sf_ratio', ref('int_oxygen_states'), 'sf_ratio'),
    ] %}
        union all

        select
            point_id,
            seconds_old,
            '{{ concept }}' as concept,
            {{ value }}
        from {{ rows }}
        where {{ value }} is not null and seconds_old is not null
    {% endfor %}
)

{{ day_summaries('readings', summarised_vital_signs()) }}
