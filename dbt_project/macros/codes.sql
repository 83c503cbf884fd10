{# The seeds of codes and units, as the models look things up in them. #}

{% macro standard_codes() -%}
    (
        select code, concept, specimen, {{ no_text() }} as value_map from {{ ref('loinc_codes') }}
        union all
        select code, concept, {{ no_text() }} as specimen, value_map from {{ ref('snomed_codes') }}
    )
{%- endmacro %}

{# Each unit by each of its spellings. The site's own spelling replaces the seed's. #}
{% macro unit_spellings() -%}
    {% set own = 'from ' ~ source('raw', 'site_words') ~ " where subject = 'unit'" -%}
    (
        select unit, spelling from {{ ref('unit_spellings') }}
        where spelling not in (select {{ unit_key('word') }} {{ own }})
        union all
        select min(meaning) as unit, {{ unit_key('word') }} as spelling {{ own }}
        group by 2
        having min(meaning) = max(meaning)
    )
{%- endmacro %}

{# One row per concept and spelling of a unit that converts to the concept's own. #}
{% macro spelled_conversions() -%}
    select conversions.*, spellings.spelling
    from (
        select concept, unit, addend, factor from {{ ref('unit_conversions') }}
        union all
        select concept, unit, 0 as addend, 1 as factor from {{ ref('concepts') }}
    ) as conversions
    inner join {{ unit_spellings() }} as spellings on conversions.unit = spellings.unit
{%- endmacro %}

{# Whether the name `drug` is one of `drugs`, a row of `drug_words()`. #}
{% macro names_drug(drug, drugs) -%}
    ({{ has_word(as_words(drug), drugs ~ '.word') }} or lower({{ drug }}) = {{ drugs }}.word)
{%- endmacro %}

{# The drugs that the models use, by the seed's names and the site's. #}
{% macro drug_words() -%}
    (
        select word, ingredient, treatment, threshold_mg, only_intravenous from {{ ref('drugs') }}
        union all
        select lower(own.word), drugs.ingredient, drugs.treatment, drugs.threshold_mg, drugs.only_intravenous
        from {{ source('raw', 'site_words') }} as own
        inner join {{ ref('drugs') }} as drugs on own.subject = 'drug' and own.meaning = drugs.word
    )
{%- endmacro %}

{# A product's name that holds one strength, as "Dexamethasone 2 mg tablet" does: the number, then its unit. #}
{% macro strength_pattern() %}^[^0-9]*([0-9]*[.]?[0-9]+) *(mg|mcg|micrograms?)([ )][^0-9/]*)?${% endmacro %}
