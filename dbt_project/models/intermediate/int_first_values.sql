{% set bedside = ['respiratory_rate', 'gcs', 'alertness'] %}

with candidates as (
    select
        *,
        min(case when stands then observed_at end) over (partition by stay_number, concept) as first_at
    from {{ ref('int_index_observations') }}
    where
        concept in {{ quoted_list(admission_bloods() + ['crp', 'comorbidity_count']) }}
        or (concept in {{ quoted_list(bedside) }} and abs(hours_after_admission) <= 24)
),

-- A value is settled once it has come and every earlier one has been withdrawn.
firsts as (
    select
        stay_number,
        concept,
        min(first_at) as observed_at,
        case
            when concept = 'alertness' then max(case when stands then value end)
            else {{ exact_mean('case when stands then value end') }}
        end as value,
        max(changed_at) as settled_at
    from candidates
    where observed_at <= coalesce(first_at, observed_at)
    group by stay_number, concept
)

select
    stay_number,
    {% for concept in admission_bloods() + ['crp', 'comorbidity_count'] + bedside %}
        {{ pivoted(concept, 'value') }} as {{ concept }},
        {{ pivoted(concept, 'settled_at') }} as {{ concept }}_settled_at,
    {% endfor %}
    {{ pivoted('creatinine', 'observed_at') }} as creatinine_at
from firsts
group by stay_number
