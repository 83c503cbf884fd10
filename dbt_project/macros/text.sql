{# "Non-rebreather" and "NON REBREATHER" both become non_rebreather. #}
{% macro spelling_key(text) -%}
    replace(replace(lower({{ text }}), ' ', '_'), '-', '_')
{%- endmacro %}

{# What a coded value means, by the spellings seed; null if it is not there. #}
{% macro meaning_of(subject, text) -%}
    (
        select spellings.meaning from {{ ref('spellings') }} as spellings
        where spellings.subject = '{{ subject }}' and spellings.spelling = {{ spelling_key(text) }}
    )
{%- endmacro %}

{# The name of a coded observation's level, from the severity that stands for it. #}
{% macro level_of(concept, severity) -%}
    (
        select spellings.meaning from {{ ref('spellings') }} as spellings
        where spellings.subject = '{{ concept }}' and spellings.severity = {{ severity }}
            and spellings.spelling = spellings.meaning
    )
{%- endmacro %}

{# x10^9/L, 10*9/L and 10⁹/l all become 109/l; µmol/L and mcmol/L become umol/l. #}
{% macro unit_key(text) -%}
    replace(
        {{ substituted(
            "lower(translate(replace(replace(" ~ text ~ ", '℃', 'c'), '℉', 'f'), 'µμΜ²³⁶⁹', 'uuu2369'))",
            '^[x×]|[\\]\\[{}() ^*°º._]', ''
        ) }},
        'mc', 'u'
    )
{%- endmacro %}

{# Lower-case words with a space on each side, so that `like` can match a whole word. #}
{% macro as_words(text) -%}
    (' ' || {{ substituted('lower(coalesce(' ~ text ~ ", ''))", '[^a-z]+', ' ') }} || ' ')
{%- endmacro %}

{% macro has_word(words, word) %}{{ words }} like '% ' || {{ word }} || ' %'{% endmacro %}

{% macro is_cancelled(status) -%}
    coalesce(lower({{ status }}) in ('cancelled', 'canceled'), false)
{%- endmacro %}

{% macro quoted_list(names) %}('{{ names | join("', '") }}'){% endmacro %}
