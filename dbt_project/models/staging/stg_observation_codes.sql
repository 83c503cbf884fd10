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
        standard.specimen as standard_specimen,
        coalesce(site.concept, standard.concept, by_name.concept, others.concept) as concept,
        coalesce(site.value_map, standard.value_map) as value_map,
        coalesce(site.unit_override, nullif(seen.unit, ''), site.unit, '') as unit_text,
        coalesce(site.unit_override, seen.unit) != '' as has_own_unit,
        coalesce(site.specimen_override, nullif(seen.specimen, '')) as row_specimen,
        case when site.specimen_override is null then site.specimen end as code_specimen
    from seen
    left join {{ source('raw', 'site_codes') }} as site on lower(seen.code) = lower(site.code)
    left join {{ standard_codes() }} as standard on seen.code = standard.code
    left join {{ ref('concepts') }} as by_name on {{ word_key('seen.code') }} = replace(by_name.concept, '_', '')
    left join {{ source('raw', 'site_codes') }} as others on others.code = '*'
),

sampled as (
    select
        mapped.*,
        nullif({{ unit_key('mapped.unit_text') }}, '') as unit_spelling,
        case
            when of_row.meaning != 'blood' then of_row.meaning
            when of_code.meaning = 'other' then 'other'
            when mapped.row_specimen is not null and of_row.meaning is null then null
            when mapped.code_specimen is not null then of_code.meaning
            else coalesce(mapped.standard_specimen, 'blood')
        end as sampled_from,
        case when of_row.meaning is null then coalesce(mapped.row_specimen, mapped.code_specimen)
            else mapped.code_specimen
        end as specimen_text
    from mapped
    left join {{ ref('stg_specimens') }} as of_row on mapped.row_specimen = of_row.specimen
    left join {{ ref('stg_specimens') }} as of_code on mapped.code_specimen = of_code.specimen
),

conversions as (
    {{ spelled_conversions() }}
),

described as (
    select
        sampled.code,
        sampled.unit,
        sampled.specimen,
        sampled.value_map,
        sampled.unit_text,
        sampled.specimen_text,
        sampled.has_own_unit,
        concepts.concept as named_concept,
        concepts.stored_as as concept,
        concepts.kind,
        concepts.highest,
        concepts.spans_stays,
        stated.unit as stated_unit,
        sampled.concept = 'ignore' as is_ignored,
        sampled.concept = 'spo2' and sampled.sampled_from = 'venous' as is_venous_saturation,
        sampled.unit_spelling is null as has_no_unit,
        coalesce(stated.addend, 0) as addend,
        coalesce(stated.factor, 1) as factor,
        -- Where a concept has a second unit, size alone can tell it from the first.
        by_size.addend as large_addend,
        by_size.factor as large_factor,
        case when concepts.kind = 'blood' then sampled.sampled_from end as sampled_from,
        case
            when concepts.concept is null then 'unknown_code'
            when concepts.kind = 'blood' and sampled.sampled_from is null then 'unknown_specimen'
            when concepts.kind = 'coded' or stated.factor is not null then null
            when sampled.unit_spelling is not null then 'unknown_unit'
            when not concepts.unit_is_implied then 'missing_unit'
        end as problem
    from sampled
    left join {{ ref('concepts') }} as concepts on sampled.concept = concepts.concept
    left join conversions as stated
        on sampled.concept = stated.concept and sampled.unit_spelling = stated.spelling
    left join {{ ref('unit_conversions') }} as by_size
        on
            sampled.concept = by_size.concept
            and sampled.concept in ('fio2', 'temperature')
            and sampled.unit_spelling is null
)

select
    *,
    case
        when is_ignored then 'code_ignored'
        when sampled_from = 'other' or is_venous_saturation then 'other_specimen'
        when concept in ('pao2', 'paco2', 'pf_ratio') and sampled_from in ('venous', 'capillary')
            then 'other_specimen'
    end as unused
from described
