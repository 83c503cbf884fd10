{{ replace_scope(indexes=[
    {'columns': ['admission_id']}, {'columns': ['admitted_at']}, {'columns': ['ended_at']}
]) }}

-- A set is settled once its items have come and any that would have displaced them are withdrawn.
with set_times as (
    select
        readings.stay_number,
        max(case when news2.point_id is not null or not readings.stands then readings.changed_at end) as settled_at,
        max(readings.changed_at) as items_settled_at
    from {{ ref('int_index_observations') }} as readings
    left join {{ ref('int_news2') }} as news2 on readings.point_id = news2.point_id
    left join {{ ref('int_separate_items') }} as items on readings.point_id = items.point_id
    where
        readings.concept in {{ quoted_list(round_concepts() + oxygen_concepts()) }}
        and case
            when readings.stands then readings.observed_at <= coalesce(news2.last_item_at, items.last_item_at)
            else coalesce(readings.observed_at <= news2.news2_at + interval '30' minute, true)
        end
    group by readings.stay_number
),

vaccinations as (
    select
        patient_id,
        min(known_at) as first_dose_at
    from {{ ref('stg_interventions') }}
    where disposition = 'used' and kind = 'covid_vaccination'
    group by patient_id
),

admissions as (
    select
        admissions.*,
        {{ greatest_of(['admissions.admitted_at', 'set_times.settled_at']) }} as news2_time,
        set_times.items_settled_at,
        case when admissions.age < 18 then 'under 18' end as age_reason,
        case
            when admissions.age < 18 then 'under 18'
            when admissions.admission_type = 'elective' then 'an elective admission'
            when admissions.specialty != 'medical' then 'not a medical admission'
        end as carm_reason
    from {{ ref('int_admissions') }} as admissions
    left join set_times on admissions.stay_number = set_times.stay_number
)

select
    admissions.admission_id,
    admissions.patient_id,
    admissions.hospital,
    admissions.admitted_at,
    admissions.ended_at,
    admissions.spell_ended_at,
    admissions.spell_outcome as outcome,
    admissions.age,
    admissions.age_masked,
    admissions.male,
    admissions.ethnicity,
    admissions.admission_type,
    admissions.specialty,
    admissions.end_of_life_at,
    coalesce(covid.is_nosocomial, 0) as is_nosocomial,
    coalesce(covid.is_confirmed, 0) as covid_confirmed,
    coalesce(covid.was_confirmed_on_day_4, 0) as covid_confirmed_by_day_4,
    {{ flag('covid.known_at is not null') }} as has_covid,
    coalesce(covid.carm_flag, 0) as covid_19,
    {{ flag('vaccinations.first_dose_at <= admissions.admitted_at') }} as covid_vaccinated,
    {% for column in news2_columns() %}
        news2.{{ column }},
    {% endfor %}
    {% for test in admission_bloods() + ['crp'] %}
        firsts.{{ test }} as first_{{ test }},
    {% endfor %}
    aki.aki_stage,
    aki.aki_no_baseline,
    aki.aki_repeat_suggested,
    fever.fever,
    isaric.isaric_4c,
    {% for item in isaric_items() %}
        isaric.isaric_{{ item }},
        isaric.isaric_{{ item }}_points,
    {% endfor %}
    isaric.isaric_spo2_on_oxygen,
    isaric.isaric_comorbidities_approximate,
    admissions.news2_time,
    {% set settled = ['admissions.admitted_at', 'admissions.items_settled_at', 'covid.carm_settled_at'] %}
    {{ greatest_of(settled) }} as carm_n_time,
    {% for test in admission_bloods() %}{% do settled.append('firsts.' ~ test ~ '_settled_at') %}{% endfor %}
    {{ greatest_of(settled + ['aki.settled_at']) }} as carm_nb_time,
    coalesce(isaric.prediction_time, admissions.admitted_at) as isaric_4c_time,
    admissions.day_4_ends_at as day_4_time,
    admissions.age_reason as news2_ineligible_reason,
    admissions.carm_reason as carm_n_ineligible_reason,
    admissions.carm_reason as carm_nb_ineligible_reason,
    coalesce(
        admissions.age_reason,
        case when covid.known_at is null then 'no positive test or diagnosis of COVID-19' end
    ) as isaric_4c_ineligible_reason,
    coalesce(admissions.age_reason, case
        when admissions.ended_at <= admissions.day_4_ends_at then 'left before the end of day 4'
        when admissions.as_of < admissions.day_4_ends_at then 'day 4 has not ended'
        {% if var('population') == 'covid' %}
            when covid.was_confirmed_on_day_4 is distinct from 1
                then 'no positive SARS-CoV-2 test by the end of day 4'
        {% endif %}
    end) as day_4_ineligible_reason,
    {% for item in news2_signs() + ['diastolic_bp', 'alertness', 'on_oxygen', 'oxygen_flow', 'spo2_scale'] %}
        case when news2.point_id is null then items.set_{{ item }} else news2.set_{{ item }} end as index_{{ item }},
    {% endfor %}
    coalesce(news2.news2, items.news2) as index_news2,
    coalesce(news2.news2_oxygen_assumed, items.news2_oxygen_assumed) as index_oxygen_assumed,
    {{ flag('news2.point_id is null') }} as index_is_partial,
    {{ flag(
        "admissions.ended_at is null and admissions.as_of < admissions.admitted_at + interval '96' hour"
        ~ ' and coalesce(firsts.' ~ admission_bloods() | join(', firsts.') ~ ') is null'
    ) }} as bloods_awaited,
    {{ news2_at_least('day_4_set', 'day_4_items') }} as day_4_news2
from admissions
left join {{ ref('int_covid_status') }} as covid on admissions.stay_number = covid.stay_number
left join vaccinations on admissions.patient_id = vaccinations.patient_id
left join {{ ref('int_news2') }} as news2 on admissions.point_id = news2.point_id
left join {{ ref('int_first_values') }} as firsts on admissions.stay_number = firsts.stay_number
left join {{ ref('int_aki') }} as aki on admissions.stay_number = aki.stay_number
left join {{ ref('int_fever') }} as fever on admissions.stay_number = fever.stay_number
left join {{ ref('int_isaric_4c') }} as isaric on admissions.stay_number = isaric.stay_number
left join {{ ref('int_separate_items') }} as items on admissions.point_id = items.point_id
left join {{ ref('int_news2') }} as day_4_set on {{ day_4_point('admissions') }} = day_4_set.point_id
left join {{ ref('int_separate_items') }} as day_4_items on {{ day_4_point('admissions') }} = day_4_items.point_id
