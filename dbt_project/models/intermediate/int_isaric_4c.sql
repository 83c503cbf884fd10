-- The ISARIC 4C Mortality Score (Knight et al., BMJ 2020), from the first values at admission.
with saturations as (
    select
        admissions.stay_number,
        oxygen.observed_at,
        oxygen.spo2,
        oxygen.on_oxygen,
        row_number() over (
            partition by admissions.stay_number order by oxygen.on_oxygen, oxygen.observed_at
        ) as place
    from {{ ref('int_admissions') }} as admissions
    inner join {{ ref('int_oxygen_states') }} as oxygen on admissions.point_id = oxygen.point_id
    where
        oxygen.spo2 is not null
        and abs({{ seconds_between('admissions.admitted_at', 'oxygen.observed_at') }}) <= 24 * 3600
),

saturation_times as (
    select
        readings.stay_number,
        max(readings.changed_at) as settled_at
    from {{ ref('int_index_observations') }} as readings
    left join saturations on readings.stay_number = saturations.stay_number and saturations.place = 1
    where
        readings.concept in ('spo2', 'oxygen_device', 'oxygen_flow', 'fio2')
        and (
            not readings.stands or readings.observed_at <= saturations.observed_at
            -- A late oxygen entry can show that a later SpO2, which would be preferred, was not on air.
            or (saturations.on_oxygen = 1 and readings.concept != 'spo2' and readings.changed_at > readings.observed_at)
        )
    group by readings.stay_number
),

measured as (
    select
        admissions.stay_number,
        admissions.patient_id,
        admissions.admitted_at,
        admissions.known_until,
        admissions.age,
        admissions.male as sex,
        firsts.comorbidity_count,
        firsts.respiratory_rate,
        firsts.urea,
        firsts.crp,
        saturations.spo2,
        saturations.on_oxygen,
        coalesce(
            firsts.gcs, case when firsts.alertness = 0 then 15 when firsts.alertness > 0 then 14 end
        ) as gcs,
        {{ greatest_of([
            'admissions.admitted_at', 'covid.known_at', 'saturation_times.settled_at',
            'firsts.comorbidity_count_settled_at', 'firsts.respiratory_rate_settled_at',
            'firsts.urea_settled_at', 'firsts.crp_settled_at', 'firsts.gcs_settled_at',
            'case when firsts.gcs is null then firsts.alertness_settled_at end',
        ]) }} as settled_at
    from {{ ref('int_admissions') }} as admissions
    inner join {{ ref('int_covid_status') }} as covid
        on admissions.stay_number = covid.stay_number and covid.known_at is not null
    left join {{ ref('int_first_values') }} as firsts on admissions.stay_number = firsts.stay_number
    left join saturations
        on admissions.stay_number = saturations.stay_number and saturations.place = 1
    left join saturation_times on admissions.stay_number = saturation_times.stay_number
),

-- Diagnoses count if known by the time of the other inputs, or within the first day.
conditions as (
    select
        measured.stay_number,
        case when diagnoses.purpose = 'isaric' then diagnoses.list end as list,
        min(diagnoses.known_at) as known_at,
        coalesce(bool_or(diagnoses.purpose = 'unread'), false) as has_unread
    from measured
    inner join {{ ref('int_listed_diagnoses') }} as diagnoses
        on
            measured.patient_id = diagnoses.patient_id
            and diagnoses.known_at <= least(
                measured.known_until,
                greatest(measured.settled_at, measured.admitted_at + interval '24' hour)
            )
    where measured.comorbidity_count is null
    group by measured.stay_number, case when diagnoses.purpose = 'isaric' then diagnoses.list end
),

coded as (
    select
        stay_number,
        case when count(list) > 0 or not bool_or(has_unread) then count(list) end as comorbidities,
        coalesce(max(known_at) filter (where list is not null), min(known_at)) as settled_at
    from conditions
    group by stay_number
),

items as (
    select
        measured.*,
        coalesce(measured.comorbidity_count, coded.comorbidities) as comorbidities,
        {{ flag('coded.comorbidities is not null') }} as is_approximate,
        {{ greatest_of(['measured.settled_at', 'coded.settled_at']) }} as prediction_time
    from measured
    left join coded on measured.stay_number = coded.stay_number
),

scored as (
    select
        stay_number,
        prediction_time,
        {% for item in isaric_items() %}
            {{ item }} as isaric_{{ item }},
            {{ band_points("'isaric_" ~ item ~ "'", 'items.' ~ item) }} as isaric_{{ item }}_points,
        {% endfor %}
        on_oxygen as isaric_spo2_on_oxygen,
        is_approximate as isaric_comorbidities_approximate
    from items
    {{ computed_once() }}
)

select
    *,
    isaric_{{ isaric_items() | join('_points + isaric_') }}_points as isaric_4c
from scored
