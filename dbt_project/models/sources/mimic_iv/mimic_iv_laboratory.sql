{% set bounded = '^([<>]) ?([0-9]*[.]?[0-9]+)([^0-9,].*)?$' %}
{% set remark = "replace(replace(upper(results.comments), 'GREATER THAN', '>'), 'LESS THAN', '<')" %}

-- A blood gas gives its kind of specimen as one more result.
with specimens as (
    select
        labs.subject_id,
        labs.specimen_id,
        labs._load_id,
        coalesce(terms.meaning, nullif(labs.value, '___')) as specimen,
        row_number() over (
            partition by labs.subject_id, labs.specimen_id order by labs._file_id desc, labs._line desc
        ) as place
    from {{ stored('mimic_iv', 'labevents') }} as labs
    inner join {{ ref('mimic_iv_items') }} as items on labs.itemid = items.itemid
    left join {{ ref('mimic_iv_terms') }} as terms
        on terms.subject = 'specimen_type' and labs.value = terms.term
    where items.meaning = 'specimen_type'
)

select
    results.subject_id as patient_id,
    coalesce(items.meaning, results.itemid) as code,
    -- De-identification blanks some values, and a result beyond the assay's range is a comment.
    case
        when items.meaning is null then null
        when substr(results.value, 1, 1) in ('<', '>') then results.value
        when results.valuenum is not null then results.valuenum
        when {{ matches(remark, bounded) }} then {{ substituted(remark, bounded, '\\1\\2') }}
        else results.value
    end as value,
    results.charttime as observed_at,
    results.hadm_id as admission_id,
    results.valueuom as unit,
    specimens.specimen,
    results.storetime as available_at,
    results.labevent_id as observation_id,
    {{ greatest_of(['results._load_id', 'specimens._load_id']) }} as _load_id,
    results._file_id,
    results._line,
    results._fault,
    case
        when results._fault is not null then null
        when items.meaning is null then 'item_not_needed'
        when items.meaning = 'specimen_type' then 'specimen_label'
        when items.meaning in ('pao2', 'paco2') and specimens.specimen is null then 'specimen_not_stated'
    end as _unused
from {{ stored('mimic_iv', 'labevents') }} as results
left join {{ ref('mimic_iv_items') }} as items on results.itemid = items.itemid
left join specimens
    on
        results.subject_id = specimens.subject_id
        and results.specimen_id = specimens.specimen_id
        and specimens.place = 1
