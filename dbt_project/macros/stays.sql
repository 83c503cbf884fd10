{# What the models of admissions and ward stays share. #}

{#
    How a stay ended, from an outcome or a destination, or null if that is not known. Any label that
    speaks of death outranks the others, unless the site has given it a meaning of its own. A known
    destination outranks "inpatient", which may describe the place that the patient went to.
#}
{% macro outcome_in(text) -%}
    {% set by_phrase -%}(
        select substr(min(cast(phrases.precedence as varchar) || phrases.outcome), 2)
        from {{ ref('outcome_phrases') }} as phrases
        where {{ has_word(as_words(half_width(text)), 'phrases.phrase') }}
    ){%- endset -%}
    case when {{ text }} is not null then nullif(coalesce(
        nullif({{ meaning_of('outcome', text) }}, 'in_hospital'),
        case {{ by_phrase }}
            when 'died' then 'died'
            -- A bare number that means death in one standard may be a local code for a place.
            when 'alive' then replace({{ meaning_of('destination', text) }}, 'died', 'unknown')
        end,
        {{ meaning_of('destination', text) }},
        {{ meaning_of('outcome', text) }},
        {{ by_phrase }}
    ), 'unknown') end
{%- endmacro %}

{# Whether a kind of visit is an `admission` or `other`, or null if that is not known. The seed marks
   a standard's own codes as `coded_`, so that they outrank a local label beside them. #}
{% macro encounter_class(source_name, labels) -%}
    {% if 'admission' in var('terms', {}) -%}
        coalesce({{ meaning_among(source_name, labels, ['admission']) }}, 'other')
    {%- else -%}
        replace({{ meaning_of('encounter_class', labels) }}, 'coded_', '')
    {%- endif %}
{%- endmacro %}

{# No later stay or discharge is known to the run. The as-of time itself comes from the stays. #}
{% macro latest_known_time() -%}
    coalesce({{ time_variable('requested_as_of') }}, {{ time_variable('clock') }}, {{ end_of_time() }})
{%- endmacro %}

{# An open stay with no entry for this long may have ended unrecorded. #}
{% macro quiet_days() %}{{ return(14) }}{% endmacro %}

{#
    The observations of `concepts` under their own stay and under each later stay of the same spell,
    for a state that lasts until it is changed.
#}
{% macro observations_of_spell(concepts) -%}
    {% for is_carried in [false, true] %}
        select
            {{ 'later' if is_carried else 'facts' }}.stay_number, facts.concept, facts.value,
            facts.observed_at, facts.available_at, facts.superseded_at
        from {{ ref('int_observations') }} as facts
        {% if is_carried %}{{ join_later_stays('facts') }}{% endif %}
        where facts.concept in {{ quoted_list(concepts) }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}

{# Repeats each of `rows` for every `later` stay of its own stay's spell. #}
{% macro join_later_stays(rows) -%}
    inner join {{ ref('int_admissions') }} as earlier on {{ rows }}.stay_number = earlier.stay_number
    inner join {{ ref('int_admissions') }} as later
        on earlier.spell_number = later.spell_number and earlier.admitted_at < later.admitted_at
{%- endmacro %}

{#
    The outcome of a stay that has no destination, where the source keeps deaths apart from stays.
    That no death is recorded shows survival only if the source records deaths at all.
#}
{% macro outcome_without_destination(died_text, first_death_load) -%}
    case when {{ died_text }} is null and {{ first_death_load }} is not null then 'alive' end
{%- endmacro %}

{# The id that a record was merged into, or null. A flag or a filler there would make everyone one person. #}
{% macro surviving_id() -%}
    case
        when not {{ matches('lower(merged_into)', '^([-0.? ]*|-1|none|unknown|[ny]|no|yes|true|false)$') }}
            then nullif(merged_into, patient_id)
    end
{%- endmacro %}
