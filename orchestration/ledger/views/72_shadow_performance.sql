{% set of_shadows = true %}
{% include "views/65_model_performance.sql" %}
