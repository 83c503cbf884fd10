{{ keep_by_line('observations') }}

{% set results = stored('fhir', 'observation') %}
{% set to_read = fhir_rows_of_encounters('observation', version_column=none) %}
{% set withdrawn = "('cancelled', 'entered-in-error')" %}
{% set code = 'coalesce(by_local.code, by_loinc.code, standard.code, other_standard.code, by_name.concept, by_label.concept)' %}

select
    results.patient_id,
    coalesce({{ code }}, results.loinc, results.local_code) as code,
    case
        when results.value_code is null then results.value
        when results.value = {{ substituted('results.value_code', '^.*[|]', '') }} then results.value_code
        else results.value_code || '|' || results.value
    end as value,
    results.observed_at,
    encounters.admission_id,
    results.unit,
    -- A reference's display is often an accession number, which says nothing of the fluid.
    -- A Specimen's own type comes as labels, each ended by a bar.
    case when results.specimen like '%|' then results.specimen else {{ substituted(
        substituted('results.specimen', '([A-Za-z]{5,})([^A-Za-z ])', '\\1 \\2'), '([^ 0-9]*[0-9]){3}[^ ]*', 'accession'
    ) }} end as specimen,
    results.issued_at as available_at,
    results.result_id as observation_id,
    results.status,
    results.label as _label,
    results._load_id,
    results._file_id,
    results._line,
    results._fault,
    -- A result that has no LOINC code goes on, to be reported as an unknown code.
    case
        when results._fault is not null or results.status in {{ withdrawn }} then null
        -- "Patient on oxygen" says something by itself, even with its flow as a component.
        when results.no_value_because = 'panel' and coalesce(standard.value_map, other_standard.value_map) is not null
            then null
        when results.no_value_because is not null then results.no_value_because
        when {{ code }} is null and results.loinc is not null then 'concept_not_needed'
    end as _unused
from {{ to_read }} as results
left join {{ ref('fhir_encounters') }} as encounters on results.encounter_id = encounters.id
left join {{ source('raw', 'site_codes') }} as by_local on lower(results.local_code) = lower(by_local.code)
left join {{ source('raw', 'site_codes') }} as by_loinc on results.loinc = by_loinc.code
left join {{ standard_codes() }} as standard on results.loinc = standard.code
left join {{ standard_codes() }} as other_standard on results.local_code = other_standard.code
left join {{ ref('concepts') }} as by_name
    on case when results.loinc is null then {{ spelling_key('results.local_code') }} end = by_name.concept
-- A blood test's bare name could hide another specimen, so only a bedside sign is known by its display.
left join {{ ref('concepts') }} as by_label
    on
        case when results.loinc is null then {{ spelling_key('results.label') }} end = by_label.concept
        and by_label.kind != 'blood'

union all

-- A later version withdraws the components that it no longer has.
select distinct
    later.patient_id,
    {{ no_text() }} as code,
    {{ no_text() }} as value,
    coalesce(later.observed_at, earlier.observed_at) as observed_at,
    {{ no_text() }} as admission_id,
    {{ no_text() }} as unit,
    {{ no_text() }} as specimen,
    later.issued_at as available_at,
    earlier.result_id as observation_id,
    'cancelled' as status,
    {{ no_text() }} as _label,
    later._load_id,
    later._file_id,
    later._line,
    {{ no_text() }} as _fault,
    {{ no_text() }} as _unused
from {{ to_read }} as later
inner join {{ results }} as earlier
    on later.id = earlier.id and (later._file_id, later._line) > (earlier._file_id, earlier._line)
where
    later.part is null
    and earlier.part is not null
    and later.status in ('amended', 'corrected', 'cancelled', 'entered-in-error')
    and not exists (
        select 1 from {{ results }} as kept
        where kept.result_id = earlier.result_id and kept._file_id = later._file_id and kept._line = later._line
    )
