with seen as (
    select distinct
        code,
        unit,
        specimen
    from {{ ref('stg_observation_entries') }}
),

mapped as (
    select
        seen.*,
        coalesce(site.concept, loinc.concept, {{ spelling_key('seen.code') }}) as concept,
        nullif({{ unit_key("coalesce(nullif(seen.unit, ''), site.unit)") }}, '') as unit_spelling,
        coalesce(
            {{ meaning_of('specimen', 'seen.specimen') }}, nullif(seen.specimen, ''), 'blood'
        ) as row_specimen,
        coalesce(
            {{ meaning_of('specimen', 'site.specimen') }}, site.specimen, loinc.specimen, 'blood'
        ) as code_specimen
    from seen
    left join {{ source('raw', 'site_codes') }} as site on lower(seen.code) = lower(site.code)
    left join {{ ref('loinc_codes') }} as loinc on seen.code = loinc.code
),

conversions as (
    select
        concept,
        unit,
        addend,
        factor
    from {{ ref('unit_conversions') }}
    union all
    select
        concept,
        unit,
        0 as addend,
        1 as factor
    from {{ ref('concepts') }}
),

spelled_conversions as (
    select
        conversions.*,
        spellings.spelling
    from conversions
    inner join {{ ref('unit_spellings') }} as spellings on conversions.unit = spellings.unit
),

described as (
    select
        mapped.code,
        mapped.unit,
        mapped.specimen,
        concepts.stored_as as concept,
        concepts.kind,
        concepts.lowest,
        concepts.highest,
        concepts.excludes_lowest,
        concepts.spans_stays,
        mapped.concept = 'ignore' as is_ignored,
        mapped.unit_spelling is null as has_no_unit,
        coalesce(stated.unit = 'nmol/L', false) as is_hydrogen_ion,
        coalesce(stated.addend, 0) as addend,
        coalesce(stated.factor, 1) as factor,
        -- Where a concept has a second unit, size alone can tell it from the first.
        by_size.addend as large_addend,
        by_size.factor as large_factor,
        case
            when concepts.kind = 'blood'
                then coalesce(nullif(mapped.row_specimen, 'blood'), mapped.code_specimen)
        end as sampled_from,
        case
            when concepts.concept is null then 'unknown_code'
            when concepts.kind = 'coded' or stated.factor is not null then null
            when mapped.unit_spelling is not null then 'unknown_unit'
            when not concepts.unit_is_implied then 'missing_unit'
        end as problem
    from mapped
    left join {{ ref('concepts') }} as concepts on mapped.concept = concepts.concept
    left join spelled_conversions as stated
        on mapped.concept = stated.concept and mapped.unit_spelling = stated.spelling
    left join {{ ref('unit_conversions') }} as by_size
        on
            mapped.concept = by_size.concept
            and mapped.concept in ('fio2', 'temperature')
            and mapped.unit_spelling is null
)

select
    *,
    case
        when is_ignored then 'code_ignored'
        when sampled_from not in ('blood', 'arterial', 'venous', 'capillary') then 'other_specimen'
        when concept in ('pao2', 'pf_ratio') and sampled_from in ('venous', 'capillary')
            then 'other_specimen'
    end as unused
from described
