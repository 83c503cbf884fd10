{% set infusing = 'Started|Restarted|Confirmed|Rate Change|Administered Bolus from IV Drip' %}
{% set given = '^(Delayed |Partial )?(Administered|Applied|' ~ infusing ~ ')' %}
{% set not_given = '^(Delayed )?(Not |Hold|Flushed|Stopped|Assessed|Removed|Infusion Reconciliation|Read)' %}

-- Each tablet or vial of a dose has a row of its own.
with products as (
    select
        *,
        row_number() over (
            partition by emar_id, parent_field_ordinal order by _file_id desc, _line desc
        ) as place
    from {{ stored('mimic_iv', 'emar_detail') }} as emar_detail
),

totals as (
    select
        emar_id,
        max(_load_id) as _load_id,
        max(route) as route,
        max(dose_given_unit) as unit,
        case
            when min(dose_given_unit) = max(dose_given_unit)
                then {{ round_half_up('sum(' ~ try_number('dose_given') ~ ')', 6) }}
        end as dose
    from products
    where place = 1
    group by emar_id
)

select
    emar.hadm_id as admission_id,
    emar.medication as drug,
    emar.charttime as given_at,
    regexp_replace(cast(totals.dose as varchar), '[.]0$', '') as dose,
    totals.unit,
    coalesce(
        totals.route,
        case when {{ matches('emar.event_txt', '^(Delayed )?(' ~ infusing ~ ')') }} then 'iv' end
    ) as route,
    case when {{ matches('emar.event_txt', given) }} then null else coalesce(emar.event_txt, 'no event') end
        as status,
    {{ greatest_of(['emar._load_id', 'totals._load_id']) }} as _load_id,
    emar._file_id,
    emar._line,
    emar._fault,
    case
        when emar._fault is not null then null
        when emar._file_id < max(emar._file_id) over (partition by emar.hadm_id, emar.emar_id)
            then 'earlier_version'
        when {{ matches('emar.event_txt', not_given) }} then 'dose_not_given'
        when emar.hadm_id = '' then 'no_admission'
    end as _unused
from {{ stored('mimic_iv', 'emar') }} as emar
left join totals on emar.emar_id = totals.emar_id

union all

-- The look-up table's own bad lines, so that they are reported.
select
    '' as admission_id,
    {{ 'null, ' * 6 }}
    _load_id,
    _file_id,
    _line,
    _fault,
    null as _unused
from {{ stored('mimic_iv', 'emar_detail') }} as emar_detail
where _fault is not null
