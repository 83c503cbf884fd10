{% set of_shadows = true %}
with shadow_history as (
{% include "views/30_score_history.sql" %}

)
{% include "views/31_scores.sql" %}
