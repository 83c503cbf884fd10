{% set delay = var('laboratory_delay_minutes') | int %}

with typed as (
    select
        patient_id,
        admission_id,
        observation_id,
        _load_id,
        _file_id,
        _line,
        _fault,
        _unused,
        value as value_text,
        observed_at as observed_text,
        available_at as reported_text,
        coalesce(code, '') as code,
        coalesce(unit, '') as unit,
        coalesce(specimen, '') as specimen,
        {{ try_number("ltrim(value, '<>=≤≥ ')") }} as number,
        {{ read_time('observed_at') }} as observed_at,
        {{ read_time('available_at') }} as reported_at,
        {{ is_cancelled('status') }} as is_cancelled
    from {{ ref('stg_observation_text') }}
    {{ computed_once() }}
),

converted as (
    select
        typed.*,
        codes.concept,
        codes.kind,
        codes.sampled_from,
        codes.spans_stays,
        codes.lowest,
        codes.highest,
        codes.excludes_lowest,
        codes.has_no_unit,
        codes.problem as code_problem,
        coalesce(typed._unused, codes.unused) as unused,
        {% set canonical %}
            case
                when codes.kind = 'coded' then levels.severity
                when codes.is_hydrogen_ion
                    then case when typed.number > 0 then 9 - log(typed.number) else 0 * typed.number end
                when codes.large_factor is not null and typed.number > codes.highest
                    then (typed.number + codes.large_addend) * codes.large_factor
                else (typed.number + codes.addend) * codes.factor
            end
        {% endset %}
        {{ round_half_up(canonical, 6) }} as amount
    from typed
    inner join {{ ref('stg_observation_codes') }} as codes
        on typed.code = codes.code and typed.unit = codes.unit and typed.specimen = codes.specimen
    left join {{ ref('spellings') }} as levels
        on
            codes.concept = levels.subject
            and case when codes.kind = 'coded' then {{ spelling_key('typed.value_text') }} end
            = levels.spelling
    {{ computed_once() }}
),

read as (
    select
        *,
        case
            when concept = 'fio2' and amount between 0.2 and 0.21 then 0.21 else amount
        end as value,
        case
            when _fault is not null then _fault
            when reported_text is not null and reported_at is null then 'unreadable_time'
            when {{ beyond_clock('greatest(observed_at, reported_at)') }} then 'future_time'
            when is_cancelled and observation_id is not null then null
            when patient_id = '' then 'missing_id'
            when observed_at is null then 'unreadable_time'
        end as key_problem
    from converted
)

select
    patient_id,
    admission_id,
    observation_id,
    code,
    concept,
    sampled_from as specimen,
    spans_stays,
    value,
    observed_at,
    is_cancelled,
    unused,
    _load_id,
    _file_id,
    _line,
    kind = 'coded' as is_coded,
    reported_at is not null as is_reported,
    case
        when substr(value_text, 1, 1) in ('<', '≤') then '<'
        when substr(value_text, 1, 1) in ('>', '≥') then '>'
    end as qualifier,
    case
        when reported_at is not null
            then greatest(observed_at, {{ known_from('reported_text', 'reported_at') }})
        when kind = 'blood' or concept = 'sars_cov_2'
            then {{ known_from('observed_text', 'observed_at') }} + interval '{{ delay }}' minute
        else {{ known_from('observed_text', 'observed_at') }}
    end as available_at,
    -- A bad value is still a version of its result: "haemolysed" can correct a number.
    case
        when key_problem is not null then null
        when observation_id is not null then {{ quick_hash('observation_id') }}
        when concept is not null
            then {{ quick_hash('patient_id, concept, sampled_from, observed_at') }}
    end as key_hash,
    case
        when key_problem is not null then key_problem
        when is_cancelled then null
        when code_problem is not null then code_problem
        when value_text is null then 'missing_value'
        when value is null and kind = 'coded' then 'unknown_level'
        when value is null then 'not_a_number'
        when concept = 'spo2' and has_no_unit and value <= 1 then 'missing_unit'
        when value < lowest or value > highest or (excludes_lowest and value = lowest)
            then 'out_of_bounds'
    end as problem,
    case
        when
            {{ at_clock_change('observed_text', 'observed_at') }}
            or {{ at_clock_change('reported_text', 'reported_at') }}
            then 'clock_change'
        when value = 0 and concept in (
            'heart_rate', 'respiratory_rate', 'systolic_bp', 'diastolic_bp', 'mean_arterial_pressure'
        ) then 'zero_vital_sign'
    end as remark
from read
