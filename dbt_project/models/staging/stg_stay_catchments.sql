with ids as (
    select
        stay_number,
        patient_id
    from {{ ref('stg_stays') }}

    union

    -- What was charted in a stay under its former patient id goes with it, unless the two ids
    -- have different birth dates.
    select
        moved.stay_number,
        people.patient_id
    from {{ ref('stg_stays') }} as moved
    inner join {{ ref('stg_people') }} as people on moved.admission_id = people.admission_id
    left join {{ ref('stg_patients') }} as former on people.patient_id = former.patient_id and former.disposition = 'used'
    left join {{ ref('stg_patients') }} as holder on moved.patient_id = holder.patient_id and holder.disposition = 'used'
    where coalesce(former.birth_date = holder.birth_date, true)
),

stays as (
    select
        ids.stay_number,
        ids.patient_id,
        known.patient_id as person_id,
        known.admitted_at,
        coalesce(known.charted_from, known.admitted_at) - interval '96' hour as opens_at,
        coalesce(known.ended_at, {{ end_of_time() }}) as closes_at
    from ids
    inner join {{ ref('stg_stays') }} as known on ids.stay_number = known.stay_number
),

boundaries as (
    {% for boundary in ['opens_at', 'admitted_at', 'closes_at'] %}
        select
            patient_id,
            {{ boundary }} as starts_at
        from stays
        {{ 'union' if not loop.last }}
    {% endfor %}
),

periods as (
    select
        *,
        lead(starts_at) over (partition by patient_id order by starts_at) as ends_at
    from boundaries
),

claims as (
    select
        periods.*,
        stays.stay_number,
        stays.person_id,
        row_number() over (
            partition by periods.patient_id, periods.starts_at
            order by
                stays.admitted_at > periods.starts_at,
                abs({{ seconds_between('stays.admitted_at', 'periods.starts_at') }}),
                stays.stay_number
        ) as place
    from periods
    inner join stays
        on
            periods.patient_id = stays.patient_id
            and periods.starts_at >= stays.opens_at
            and periods.starts_at < stays.closes_at
)

select
    patient_id,
    starts_at,
    ends_at,
    stay_number,
    person_id
from claims
where place = 1
