with doses as (
    select
        admissions.stay_number,
        medications.ingredient,
        medications.treatment,
        medications.threshold_mg,
        medications.known_at as given_at,
        sum(coalesce(medications.dose_mg, 0)) over (
            partition by admissions.stay_number, medications.ingredient
            order by medications.known_at
            -- Open at its far end, so that two daily doses are not added.
            range between interval '86399' second preceding and current row
        ) as daily_mg
    from {{ ref('stg_medications') }} as medications
    inner join {{ ref('stg_stay_links') }} as admissions
        on medications.admission_id = admissions.admission_id and admissions.stay_number is not null
    where medications.disposition = 'used' and medications.dose is distinct from 0
),

own_periods as (
    select
        stay_number,
        'icu' as treatment,
        known_at as started_at,
        ended_at
    from {{ ref('int_ward_stays') }}
    where level_of_care = 'icu'

    union all

    select
        stay_number,
        kind as treatment,
        known_at as started_at,
        coalesce(over_at, {{ end_of_time() }}) as ended_at
    from {{ ref('stg_interventions') }}
    where disposition = 'used' and kind in ('invasive_ventilation', 'renal_replacement')

    union all

    select
        stay_number,
        treatment,
        given_at as started_at,
        given_at as ended_at
    from doses
    where treatment = 'cardiovascular_support'

    union all

    select
        stay_number,
        treatment,
        min(given_at) as started_at,
        {{ end_of_time() }} as ended_at
    from doses
    where treatment = 'steroid' and {{ round_half_up('daily_mg', 6) }} >= threshold_mg
    group by stay_number, treatment
),

-- Treatment goes on through a move between hospitals, but a bed in intensive care does not.
periods as (
    select * from own_periods

    union all

    select
        later.stay_number,
        own_periods.treatment,
        own_periods.started_at,
        own_periods.ended_at
    from own_periods
    {{ join_later_stays('own_periods') }}
    where own_periods.treatment != 'icu'
)

select
    {% for treatment in treatments() %}
        max({{ flag("treatment = '" ~ treatment ~ "'") }}) as {{ treatment }},
    {% endfor %}
    point_id
from (
    {{ at_points(
        'periods', ['treatment'], 'facts.started_at', "facts.ended_at + interval '24' hour",
        observed_at='facts.started_at'
    ) }}
) as given
group by point_id
