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
    alerts.news2_later_alert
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
