{{ replace_scope() }}

{% set last = most_merges() %}

select
    hop_0.patient_id,
    hop_0.admission_id,
    hop_0.is_declared,
    case
        -- Merges that run in a circle have no survivor, so the lowest id stands for them all.
        when hop_{{ last }}.merged_into is not null
            then least({% for hop in range(last - 2, last + 1) %}hop_{{ hop }}.merged_into{{ ', ' if not loop.last }}{% endfor %})
        else coalesce({% for hop in range(last - 1, -1, -1) %}hop_{{ hop }}.merged_into{{ ', ' if not loop.last }}{% endfor %})
    end as person_id
from {{ ref('stg_merges') }} as hop_0
{% for hop in range(1, last + 1) %}
    left join {{ ref('stg_merges') }} as hop_{{ hop }}
        on hop_{{ hop - 1 }}.merged_into = hop_{{ hop }}.patient_id and hop_{{ hop }}.admission_id is null
{% endfor %}
