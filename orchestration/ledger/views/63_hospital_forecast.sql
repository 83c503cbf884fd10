{% set of_hospitals = true %}
{% include "views/60_bed_forecast.sql" %}
