{% set results = stored('fhir', 'observation') %}
{% set withdrawn = "('cancelled', 'entered-in-error')" %}
{% set code = 'coalesce(by_local.code, by_loinc.code, standard.code, by_name.concept)' %}

select
    results.patient_id,
    coalesce({{ code }}, results.loinc, results.local_code) as code,
    coalesce(answers.meaning, results.value) as value,
    results.observed_at,
    encounters.admission_id,
    results.unit,
    results.specimen,
    results.issued_at as available_at,
    results.result_id as observation_id,
    case when results.status in {{ withdrawn }} then 'cancelled' end as status,
    results.label as _label,
    results._load_id,
    results._file_id,
    results._line,
    results._fault,
    -- A result that has no LOINC code goes on, to be reported as an unknown code.
    case
        when results._fault is not null or results.status in {{ withdrawn }} then null
        when results.no_value_because is not null then results.no_value_because
        when results.status = 'registered' then 'not_measured'
        when {{ code }} is null and results.loinc is not null then 'concept_not_needed'
    end as _unused
from {{ results }} as results
left join {{ ref('fhir_encounters') }} as encounters on results.encounter_id = encounters.id
left join {{ source('raw', 'site_codes') }} as by_local on lower(results.local_code) = lower(by_local.code)
left join {{ source('raw', 'site_codes') }} as by_loinc on results.loinc = by_loinc.code
left join {{ ref('loinc_codes') }} as standard on results.loinc = standard.code
left join {{ ref('concepts') }} as by_name
    on case when results.loinc is null then {{ spelling_key('results.local_code') }} end = by_name.concept
left join {{ ref('fhir_terms') }} as answers
    on lower(results.value_code) = answers.term and answers.meaning in ('positive', 'negative')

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
from {{ results }} as later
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
