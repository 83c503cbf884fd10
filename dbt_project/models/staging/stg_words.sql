{{ config(indexes=where_needed([{'columns': ['subject', 'word']}])) }}

with seeded as (
    {% for seed in ['spellings', 'status_spellings', 'stay_spellings'] %}
        select
            subject,
            spelling,
            meaning,
            severity
        from {{ ref(seed) }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

meanings as (
    select
        subject,
        meaning,
        max(severity) as severity
    from seeded
    group by subject, meaning
),

spelled as (
    select
        subject,
        spelling,
        meaning,
        false as is_own
    from seeded
    union all
    select
        subject,
        word as spelling,
        meaning,
        true as is_own
    from {{ source('raw', 'site_words') }}
)

select distinct
    spelled.subject,
    spelled.meaning,
    meanings.severity,
    {{ word_key('spelled.spelling') }} as word,
    -- Always four digits, since `meaning_of` compares it as text.
    cast(
        1000 + case when spelled.is_own then 4000 else 0 end
        + case when spelled.subject = 'status' then 0 else 2000 end
        + coalesce(10 * meanings.severity + 1, 0) as integer
    ) as precedence
from spelled
left join meanings on spelled.subject = meanings.subject and spelled.meaning = meanings.meaning
where {{ word_key('spelled.spelling') }} != ''
