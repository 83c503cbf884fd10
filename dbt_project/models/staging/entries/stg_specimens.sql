{{ config(materialized='ephemeral') }}

-- A specimen is read as a whole, or else word by word, as "Blood, Venous" and "Serum sample" are.
-- Every word must then be known, since "blood" with an unknown word may not be the patient's blood.
with written as (
    select specimen from {{ ref('stg_observation_entries') }}
    union
    select specimen from {{ source('raw', 'site_codes') }}
    union
    select specimen_override as specimen from {{ source('raw', 'site_codes') }}
),

phrases as (
    select
        written.specimen,
        {{ meaning_of('specimen', 'written.specimen') }} as meaning,
        trim({{ as_words(half_width('written.specimen')) }}) as phrase
    from written
    where written.specimen != ''
),

positions as (
    {{ with_steps('specimen, phrase', 'phrases', 1, "length(phrase) - length(replace(phrase, ' ', '')) + 1") }}
),

tokens as (
    select
        specimen,
        split_part(phrase, ' ', cast(step as integer)) as token
    from positions
),

meanings as (
    select
        tokens.specimen,
        {{ meaning_of('specimen', 'tokens.token') }} as meaning
    from tokens
    {{ computed_once() }}
),

{% set vessel = "case when meaning in ('arterial', 'venous', 'capillary') then meaning end" %}
combined as (
    select
        specimen,
        case
            when bool_or(meaning = 'other') then 'other'
            -- An accession number may come with any prefix.
            when count(meaning) < count(*) and not coalesce(bool_or(meaning = 'accession'), false) then null
            when min({{ vessel }}) != max({{ vessel }}) then null
            else coalesce(min({{ vessel }}), 'blood')
        end as meaning
    from meanings
    group by specimen
)

select
    phrases.specimen,
    case
        when phrases.meaning in ('unstated', 'accession') then 'blood'
        else coalesce(phrases.meaning, combined.meaning)
    end as meaning
from phrases
inner join combined on phrases.specimen = combined.specimen
