with typed as (
    select
        *,
        {{ try_number("ltrim(value_text, '<>=≤≥ ')") }} as number,
        {{ status_of('observation', 'entries.status_text') }} as status
    from {{ ref('stg_observation_entries') }} as entries
    {{ computed_once() }}
),

converted as (
    select
        codes.*,
        typed.value_text,
        typed.status_text,
        typed.status,
        {% set canonical %}
            case
                when codes.kind = 'coded' then (
                    select {{ first_by('words.severity', '-words.precedence') }}
                    from {{ ref('stg_words') }} as words
                    where words.subject = codes.concept and words.word = {{ word_key('typed.value_text') }}
                )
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
    {{ computed_once() }}
),

measured as (
    select
        *,
        case
            when concept = 'fio2' and amount between 0.2 and 0.21 then 0.21 else amount
        end as value
    from converted
),

checked as (
    select
        *,
        case
            when problem is not null then problem
            when status is null then 'unknown_status'
            when value_text = '' then 'missing_value'
            when value is null and kind = 'coded' then 'unknown_level'
            when value is null then 'not_a_number'
            when concept = 'spo2' and has_no_unit and value <= 1 then 'missing_unit'
            when value < lowest or value > highest or (excludes_lowest and value = lowest)
                then 'out_of_bounds'
        end as entry_problem
    from measured
)

select
    code,
    unit,
    specimen,
    value_text,
    status_text,
    concept,
    sampled_from,
    spans_stays,
    value,
    entry_problem as problem,
    coalesce(unused, case when status = 'not_done' then 'not_measured' end) as unused,
    coalesce(status = 'withdrawn', false) as is_cancelled,
    kind = 'coded' as is_coded,
    kind = 'blood' or concept = 'sars_cov_2' as is_from_laboratory,
    case
        when value = 0 and concept in (
            'heart_rate', 'respiratory_rate', 'systolic_bp', 'diastolic_bp', 'mean_arterial_pressure'
        ) then 'zero_vital_sign'
    end as remark,
    {{ failed_word({
        'unknown_status': ["'status'", 'status_text'],
        'unknown_unit': ["'unit'", 'unit'],
        'unknown_level': ['concept', 'value_text'],
        'not_a_number': ["'value'", 'value_text'],
        'out_of_bounds': ["'value'", "trim(value_text || ' ' || unit)"],
    }, 'entry_problem') }}
from checked
