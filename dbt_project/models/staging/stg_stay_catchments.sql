with stays as (
    select
        stay_number,
        patient_id,
        admitted_at,
        coalesce(charted_from, admitted_at) - interval '96' hour as opens_at,
        coalesce(ended_at, {{ end_of_time() }}) as closes_at
    from {{ ref('stg_stays') }}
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
    stay_number
from claims
where place = 1
