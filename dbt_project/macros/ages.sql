{#
    Years from an age as people write it, or null: 45, "45 years", "6 months", "> 89", "90+",
    "70-79", "[70-80)" or "70s". A band gives its middle, and an open one its nearest age.
    `text` is in lower case, with ASCII digits.
#}
{% macro age_in_years(text) -%}
    {% set n = '[0-9]+([.][0-9]+)?' -%}
    {% set years = ' ?(y|yrs?|years?|yo|y/o)?[.]?( old)?' -%}
    {% set first = try_number(substituted(text, '^[^0-9]*(' ~ n ~ ').*$', '\\1')) -%}
    {% set last = try_number(substituted(text, '^.*[^0-9]([0-9]+)[^0-9]*$', '\\1')) -%}
    {% set band = '^[\\[(]? ?[0-9]+ ?(-|–|—|to|,|_) ?[0-9]+ ?[\\])]?' ~ years ~ '$' -%}
    coalesce({{ try_number(text) }}, case
        when {{ matches(text, '^' ~ n ~ '(' ~ years ~ '| ?y[a-z]*,? ?[0-9]+ ?m[a-z]*)$') }} then {{ first }}
        {% for unit, per_year in {'m|mos?|mths?|months?': 12, 'w|wks?|weeks?': 52, 'd|days?': 365}.items() %}
            when {{ matches(text, '^' ~ n ~ ' ?(' ~ unit ~ ')[.]?( old)?$') }} then floor({{ first }} / {{ per_year }})
        {% endfor %}
        when {{ text }} in ('newborn', 'neonate', 'infant') then 0
        when {{ matches(text, '^(>|over|above|older than|greater than) ?[0-9]+' ~ years ~ '$') }} then {{ first }} + 1
        when {{ matches(
            text, '^((>=|≥) ?[0-9]+' ~ years ~ '|[0-9]+' ~ years ~ ' ?([+]|plus|(or|and) (over|older|above|more))' ~ years ~ ')$'
        ) }} then {{ first }}
        when {{ matches(text, '^(<|under|below|less than) ?[0-9]+' ~ years ~ '$') }} then {{ first }} - 1
        when {{ matches(text, '^[1-9]0[^0-9]?s$') }} then {{ first }} + 5
        when {{ matches(text, band) }} and {{ first }} < {{ last }} then ceil(({{ first }} + {{ last }}) / 2)
    end)
{%- endmacro %}

{# Whether an age that `age_in_years` can read is a bound or a band. #}
{% macro is_age_range(text) -%}
    {{ matches(text, '[<>≥]|^[a-z][a-z ]*[0-9]|[0-9].*([+]|plus| or | and )|[0-9] ?(-|–|—|to|,|_) ?[0-9]|0[^0-9]?s$') }}
{%- endmacro %}

{# De-identified data gives those over 89 an age of about 300. #}
{% macro is_masked_age(years) %}({{ years }} between 290 and 320){% endmacro %}

{% macro is_possible_age(years) %}({{ years }} between 0 and 125 or {{ is_masked_age(years) }}){% endmacro %}

{# A raw birth date, or null. The days on which calendars start or end stand for "not known". #}
{% macro birth_date_in(text) -%}
    case when not {{ matches(
        text, '^(0|[4-9]|1753-01-01|1800-01-01|1840-12-31|1841-01-01|1858-11-17|1899-12-3|190[014]-01-01|1900-07-01|1901-12-13)'
    ) }} then cast({{ try_timestamp('substr(' ~ text ~ ', 1, 10)') }} as date) end
{%- endmacro %}
