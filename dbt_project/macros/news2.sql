{# NEWS2 points for one item. The chart's bands are for rounded values. #}
{% macro news2_points(item, value, scale='null', on_oxygen='null') -%}
    {% set band -%}
        {% if item == 'spo2' -%}
            case
                when {{ scale }} = 1 then 'news2_spo2_scale_1'
                when {{ on_oxygen }} = 1 then 'news2_spo2_scale_2_oxygen'
                else 'news2_spo2_scale_2_air'
            end
        {%- else %}'news2_{{ item }}'{% endif %}
    {%- endset -%}
    {{ band_points(band, round_half_up(value, 1 if item == 'temperature' else 0)) }}
{%- endmacro %}

{# A GCS as a level of alertness: alert, new confusion, voice, pain or unresponsive. #}
{% macro alertness_from(gcs) -%}
    case
        when {{ gcs }} = 15 then 0
        when {{ gcs }} >= 14 then 2
        when {{ gcs }} >= 9 then 3
        when {{ gcs }} >= 7 then 4
        when {{ gcs }} < 7 then 5
    end
{%- endmacro %}
