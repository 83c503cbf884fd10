{{ replace_scope(indexes=[{'columns': ['admission_id']}]) }}

with comorbidities as (
    select
        {% for list in comorbidities() %}
            min(known_at) filter (where list = '{{ list }}') as {{ list }}_known_at,
        {% endfor %}
        min(known_at) filter (where purpose = 'unread') as unread_at,
        patient_id
    from {{ ref('int_listed_diagnoses') }}
    where purpose in ('comorbidity', 'unread')
    group by patient_id
)

select
    points.admission_id,
    points.patient_id,
    points.kind,
    points.prediction_time,
    points.landmark_number,
    points.ineligible_reason,
    points.has_covid,
    admissions.age,
    admissions.male,
    admissions.ethnicity,
    body_mass.bmi,
    bedside.frailty,
    {% for list in comorbidities() %}
        case
            when comorbidities.{{ list }}_known_at <= points.prediction_time then 1
            when comorbidities.unread_at <= points.prediction_time then null
            else 0
        end as {{ list }},
    {% endfor %}
    {% for concept in summarised_vital_signs() %}
        {% for summary in ['mean', 'min', 'max', 'trend'] %}
            vitals.{{ concept }}_{{ summary }},
        {% endfor %}
    {% endfor %}
    bedside.gcs_latest,
    {% for test in blood_tests() %}
        labs.{{ test }}_latest,
    {% endfor %}
    labs.neutrophil_lymphocyte_ratio,
    labs.il6_il10_ratio,
    labs.hyponatraemia,
    labs.hypernatraemia,
    labs.acidosis,
    labs.alkalosis,
    {% for test in trended_tests() %}
        labs.{{ test }}_trend,
    {% endfor %}
    {% for treatment in treatments() %}
        coalesce(treatments.{{ treatment }}, 0) as {{ treatment }},
    {% endfor %}
    bedside.oxygen_assumed,
    bedside.fio2_unknown,
    bedside.on_oxygen,
    {{ plus_seconds('points.prediction_time', '-vitals.vitals_seconds_old') }} as vitals_at,
    {% for column in news2_columns() %}
        news2.{{ column }},
    {% endfor %}
    alerts.news2_later_alert,
    points.dynamic_stay_ineligible_reason,
    {{ seconds_between('admissions.admitted_at', 'points.prediction_time') }} / 3600 as hours_in_hospital,
    {{ flag("points.prediction_time < admissions.admitted_at + interval '6' hour") }} as is_new_arrival,
    case admissions.admission_type when 'elective' then 1 when 'emergency' then 0 end as elective,
    case when admissions.specialty = 'surgical' then 1 when admissions.specialty is not null then 0 end as surgical,
    {% for item in news2_signs() %}
        items.set_{{ item }} as {{ item }}_latest,
    {% endfor %}
    items.set_alertness as alertness_latest,
    {{ level_of('alertness', 'vitals.worst_alertness') }} as alertness_worst,
    items.fio2 as fio2_latest,
    items.breathing_support,
    {{ news2_at_least('news2', 'items') }} as news2_at_least,
    {{ greatest_of(['news2.worst_points', 'items.worst_points']) }} as news2_worst_item,
    vitals.urine_output_total,
    {{ round_half_up('vitals.heart_rate_mean / nullif(vitals.systolic_bp_mean, 0)', 6) }} as shock_index,
    {{ round_half_up('1000 * labs.urea_latest / labs.creatinine_latest', 6) }} as urea_creatinine_ratio,
    cast(nullif(vitals.vital_sign_count, 0) as integer) as vital_sign_count,
    cast(nullif(coalesce(vitals.vital_sign_count, 0) + coalesce(labs.result_count, 0), 0) as integer)
        as observation_count,
    {% for concept in counted_signs() %}
        cast(coalesce(vitals.{{ concept }}_count, 0) as integer) as {{ concept }}_count,
    {% endfor %}
    {% for test in counted_tests() %}
        cast(coalesce(labs.{{ test }}_count, 0) as integer) as {{ test }}_count,
    {% endfor %}
    {% for concept, worst in stay_extremes().items() %}
        extremes.{{ concept }}_stay_{{ worst }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ ref('int_points') }} as points
inner join {{ ref('int_admissions') }} as admissions on points.stay_number = admissions.stay_number
inner join {{ ref('int_bedside_states') }} as bedside on points.point_id = bedside.point_id
left join comorbidities on points.patient_id = comorbidities.patient_id
left join {{ ref('int_body_mass') }} as body_mass on points.point_id = body_mass.point_id
left join {{ ref('int_vital_summaries') }} as vitals on points.point_id = vitals.point_id
left join {{ ref('int_lab_summaries') }} as labs on points.point_id = labs.point_id
left join {{ ref('int_treatments') }} as treatments on points.point_id = treatments.point_id
left join {{ ref('int_news2') }} as news2 on points.point_id = news2.point_id
left join {{ ref('int_later_alerts') }} as alerts on points.point_id = alerts.point_id
left join {{ ref('int_separate_items') }} as items on points.point_id = items.point_id
left join {{ ref('int_stay_extremes') }} as extremes on points.point_id = extremes.point_id
