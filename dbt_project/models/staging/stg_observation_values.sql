with typed as (
    select
        *,
        {{ try_number("ltrim(value_text, '<>=≤≥ ')") }} as number
    from {{ ref('stg_observation_entries') }}
    {{ computed_once() }}
),

converted as (
    select
        codes.*,
        typed.value_text,
        {% set canonical %}
            case
                when codes.kind = 'coded' then levels.severity
                when codes.is_hydrogen_ion
                    then case when typed.number > 0 then 9 - log10(typed.number) else 0 * typed.number end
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

measured as (
    select
        *,
        case
            when concept = 'fio2' and amount between 0.2 and 0.21 then 0.21 else amount
        end as value
    from converted
)

select
    code,
    unit,
    specimen,
    value_text,
    concept,
    sampled_from,
    spans_stays,
    value,
    unused,
    kind = 'coded' as is_coded,
    kind = 'blood' or concept = 'sars_cov_2' as is_from_laboratory,
    case
        when problem is not null then problem
        when value_text = '' then 'missing_value'
        when value is null and kind = 'coded' then 'unknown_level'
        when value is null then 'not_a_number'
        when concept = 'spo2' and has_no_unit and value <= 1 then 'missing_unit'
        when value < lowest or value > highest or (excludes_lowest and value = lowest)
            then 'out_of_bounds'
    end as problem,
    case
        when value = 0 and concept in (
            'heart_rate', 'respiratory_rate', 'systolic_bp', 'diastolic_bp', 'mean_arterial_pressure'
        ) then 'zero_vital_sign'
    end as remark
from measured
