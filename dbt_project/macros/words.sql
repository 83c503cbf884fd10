{# What a source's words mean. The words are in stg_words: the seeds' and the site's own. #}

{#
    "Non-rebreather", "NON REBREATHER." and the same in full-width letters become nonrebreather.
    What can change a meaning stays: + ? < > %, a minus sign, and a mark between two digits. 2.0 is 2.
#}
{% macro word_key(text) -%}
    {% set marks = "\\s!\"''()*,./:;\\[\\\\\\]_`{}\u00a0\u2000-\u2015\u2018-\u201f\u2026\u3000-\u3002\ufeff-" -%}
    {{ substituted(
        'lower(' ~ half_width(text) ~ ')',
        '((?:^|[|])[0-9]+)[.]0+($|[|])|((?:^|[|])-(?:[0-9v]|$)|[0-9][.,/-][0-9])|[' ~ marks ~ ']', '\\1\\2\\3'
    ) }}
{%- endmacro %}

{#
    What `text` means as a word of `subjects` (one name or a list), or null if that is not known.
    Bars may separate several labels for one thing, such as a code and its display. The site's
    words come first, then the greatest severity. Labels that still disagree have no meaning.
#}
{% macro meaning_of(subjects, text) -%}
    {{ meaning_where('words.subject in ' ~ quoted_list([subjects] if subjects is string else subjects), text) }}
{%- endmacro %}

{% macro meaning_where(condition, text) -%}
    {% set last = 'substr(max(cast(words.precedence as varchar) || words.meaning), 5)' -%}
    {% set first = 'substr(min(cast(10999 - words.precedence as varchar) || words.meaning), 5)' -%}
    (
        select case when {{ first }} = {{ last }} then {{ first }} end
        from {{ ref('stg_words') }} as words
        where {{ condition }} and {{ is_label_in('words.word', word_key(text)) }}
    )
{%- endmacro %}

{# Each meaning with the number that stands for it. #}
{% macro levels() %}(select distinct subject, meaning, severity from {{ ref('stg_words') }}){% endmacro %}

{#
    A row's status as `stands`, `withdrawn` or `not_done` (planned, pending, not given), or null if
    the word is not known. `kind` adds the words of one table, since D deletes a result but may
    discharge a patient.
#}
{% macro status_of(kind, text) -%}
    case
        when coalesce({{ text }}, '') = '' then 'stands'
        else {{ meaning_of([kind ~ '_status', 'status'], text) }}
    end
{%- endmacro %}

{# The name of a coded observation's level, from the severity that stands for it. #}
{% macro level_of(concept, severity) -%}
    (
        select spellings.meaning from {{ ref('spellings') }} as spellings
        where spellings.subject = '{{ concept }}' and spellings.severity = {{ severity }}
            and spellings.spelling = spellings.meaning
    )
{%- endmacro %}

{#
    The columns `failed_subject` and `failed_word`, for marts.rejected_rows. `words` maps a value of
    `problem` to the SQL of its subject and of its word.
#}
{% macro failed_word(words, problem='problem') -%}
    {% for column in ['failed_subject', 'failed_word'] -%}
        {% set place = loop.index0 -%}
        cast(case {{ problem }}
            {% for reason, pair in words.items() %}when '{{ reason }}' then {{ pair[place] }} {% endfor %}
        end as varchar) as {{ column }}{{ ',' if not loop.last }}
    {% endfor %}
{%- endmacro %}

{# Whether `word` is one of `labels`, which bars separate. #}
{% macro is_label_in(word, labels) %}{{ adapter.dispatch('is_label_in')(word, labels) }}{% endmacro %}
{% macro default__is_label_in(word, labels) %}contains(split({{ labels }}, '|'), {{ word }}){% endmacro %}
{% macro postgres__is_label_in(word, labels) %}{{ word }} = any(string_to_array({{ labels }}, '|')){% endmacro %}
