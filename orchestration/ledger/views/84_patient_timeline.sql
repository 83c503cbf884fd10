{# The vital signs are those of NEWS2's complete set or, with none, the latest that the stay risk read. #}
{% set signs = ["respiratory_rate", "spo2", "on_oxygen", "systolic_bp", "heart_rate", "alertness", "temperature"] %}
{% macro latest(sign) %}{{ sign }}{{ "_latest" if sign != "on_oxygen" }}{% endmacro %}
select
    scores.admission_id,
    scores.admission_key,
    scores.prediction_time,
    scores.prediction_time_local,
    {% for name, model in models.items() if model.at_landmarks %}
    max(case when scores.model = '{{ name }}' then scores.{{ model.results[0] }} end) as {{ name }}_{{ model.results[0] }},
    {% endfor %}
    {% for sign in signs %}
    coalesce(
        max(case when scores.model = 'news2' and terms.term = '{{ sign }}' then terms.value end),
        max(case when scores.model = 'dynamic_stay' and terms.term = '{{ latest(sign) }}' then terms.value end)
    ) as {{ sign }}{{ "," if not loop.last }}
    {% endfor %}
from {reporting}.scores as scores
left join {ledger}.score_revisions as revisions
    on scores.admission_id = revisions.admission_id
        and case when scores.model in ('news2', 'dynamic_stay') and scores.status != 'withheld' then scores.revision_id end
        = revisions.revision_id
{{ join_terms("revisions", "left") }}
        and terms.term in ({% for sign in signs %}'{{ sign }}', '{{ latest(sign) }}'{{ ", " if not loop.last }}{% endfor %})
where scores.kind in ('landmark', 'current') and {{ is_on_show("scores") }}
group by scores.admission_id, scores.admission_key, scores.prediction_time, scores.prediction_time_local
