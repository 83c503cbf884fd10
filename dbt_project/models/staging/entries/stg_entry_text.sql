{{ config(materialized='ephemeral') }}

{% set written = 'lower(' ~ half_width('entries.value_text') ~ ')' %}

with replaced as (
    select
        entries.entry_number,
        codes.*,
        -- A coding's labels are its code, its display and, last, its text.
        coalesce(
            {% for place in [1, 2, 3] %}
                case when codes.value_map is not null {{ "and entries.value_text like '%|%'" if place > 1 }} then
                    nullif(split_part(split_part(
                        '|' || lower(codes.value_map),
                        '|' || coalesce(split_part(lower(entries.value_text) || '|?|?', '|', {{ place }}), '') || '=',
                        2
                    ), '|', 1), '')
                end,
            {% endfor %}
            {% if var('source_has_labels') %}
                case
                    when codes.kind in ('bedside', 'blood') and entries.value_text like '%|%'
                        then {{ substituted(written, '^.*[|]', '') }}
                end,
            {% endif %}
            {{ written }}
        ) as replaced_text
    from {{ ref('stg_observation_entries') }} as entries
    inner join {{ ref('stg_observation_codes') }} as codes
        on entries.code = codes.code and entries.unit = codes.unit and entries.specimen = codes.specimen
    where codes.concept is not null
    {{ computed_once() }}
)

select
    *,
    {{ try_number('replaced_text') }} as plain_number,
    -- A comma before three digits may mark thousands, and is left unread.
    {{ substituted('replaced_text', '([0-9]),([0-9][0-9]?([^0-9]|$))', '\\1.\\2') }} as entry
from replaced
