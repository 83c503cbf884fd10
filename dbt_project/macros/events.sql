{#
    What followed a prediction within its horizon. The reporting views, fits and monitoring render
    this macro too, outside dbt, so it calls no other.

    Deaths and discharges are known sooner than survival, so every event is 'pending' until the
    horizon has passed. A stay that outlasts the horizon needs no known outcome.
#}
{% macro event_within(hours, predicted_at, ended_at, outcome, as_of) -%}
    {%- set horizon = predicted_at ~ " + interval '" ~ (hours * 3600) | round | int ~ "' second" -%}
    case
        when {{ as_of }} < {{ horizon }} then 'pending'
        when {{ ended_at }} is null or {{ ended_at }} > {{ horizon }} then 'censored'
        when {{ outcome }} = 'died' then 'death'
        when {{ outcome }} = 'alive' then 'discharge'
        when {{ outcome }} = 'ecmo_transfer' then 'ecmo_transfer'
        else 'unknown'
    end
{%- endmacro %}
