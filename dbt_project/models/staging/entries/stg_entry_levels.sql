{{ config(materialized='ephemeral') }}

-- Words for a level or a grade: "Responds to pain", "V - Voice", "Obeys commands", "5 Mildly frail".
{% set graded = '^([1-9])[ (=:.|-]+[a-z][^0-9]*$' %}

with named as (
    select
        entries.entry_number,
        entries.concept,
        entries.kind,
        entries.entry,
        {{ meaning_where(
            'words.subject = entries.concept',
            "entries.entry || '|' || " ~ substituted('entries.entry', '^[acvpu] *[(=:-]| [(][acvpu][)]$', '')
        ) }} as meaning
    from {{ ref('stg_entry_text') }} as entries
    where
        (entries.kind = 'coded' and entries.concept != 'oxygen_device')
        or (entries.plain_number is null and (entries.kind = 'part' or entries.concept = 'frailty'))
    {{ computed_once() }}
)

select
    named.entry_number,
    named.concept,
    case
        -- The least that the part could be.
        when named.meaning = 'not_testable' then 1
        when named.meaning is not null then levels.severity
        when named.kind != 'coded' and {{ matches('named.entry', graded) }}
            then {{ try_number('substr(named.entry, 1, 1)') }}
    end as value,
    case when named.meaning = 'not_testable' then 'partial_gcs' end as remark
from named
left join {{ levels() }} as levels on named.concept = levels.subject and named.meaning = levels.meaning
