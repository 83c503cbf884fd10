{{ config(pre_hook="{{ join_by_hashing() }}") }}

-- The entries in words have their own readers, which come before a number found among the words.
with in_words as (
    select
        entry_number,
        concept,
        value,
        is_implied,
        cast(null as varchar) as remark
    from {{ ref('stg_entry_oxygen') }}
    union all
    select
        entry_number,
        concept,
        value,
        false as is_implied,
        remark
    from {{ ref('stg_entry_levels') }}
    where value is not null
    union all
    select
        entry_number,
        'gcs' as concept,
        value,
        false as is_implied,
        remark
    from {{ ref('stg_entry_gcs') }}
    where value is not null
),

statuses as (
    select
        seen.status_text,
        {{ status_of('observation', 'seen.status_text') }} as status
    from (select distinct status_text from {{ ref('stg_observation_entries') }}) as seen
),

placeholders as (
    select entries.entry_number
    from {{ ref('stg_entry_text') }} as entries
    where
        entries.plain_number is null
        and (
            {{ word_key('entries.entry') }} in ('', '-')
            or {{ word_key('entries.entry') }} in (
                select words.word from {{ ref('stg_words') }} as words
                where words.subject = 'value'
            )
        )
),

measured as (
    select
        entries.*,
        codes.concept as key_concept,
        codes.kind,
        codes.sampled_from,
        codes.spans_stays,
        codes.unused,
        codes.unit_text,
        codes.specimen_text,
        statuses.status,
        in_words.remark,
        coalesce(in_words.concept, codes.concept) as concept,
        coalesce(in_words.value, numbers.value) as amount,
        coalesce(in_words.is_implied, false) as is_implied,
        placeholders.entry_number is not null as is_placeholder,
        case
            when codes.problem in ('unknown_code', 'unknown_specimen') then codes.problem
            when statuses.status is null then 'unknown_status'
            when in_words.value is null then numbers.problem
        end as problem
    from {{ ref('stg_observation_entries') }} as entries
    inner join {{ ref('stg_observation_codes') }} as codes
        on entries.code = codes.code and entries.unit = codes.unit and entries.specimen = codes.specimen
    inner join statuses on entries.status_text = statuses.status_text
    left join in_words on entries.entry_number = in_words.entry_number
    left join {{ ref('stg_entry_numbers') }} as numbers on entries.entry_number = numbers.entry_number
    left join placeholders on entries.entry_number = placeholders.entry_number
),

checked as (
    select
        measured.*,
        case
            when measured.concept = 'fio2' and measured.amount between 0.2 and 0.21 then 0.21
            else measured.amount
        end as value,
        coalesce(bounds.kind = 'coded', false) as is_coded,
        case
            when measured.problem is not null then measured.problem
            when measured.amount is null and measured.is_placeholder then 'missing_value'
            when measured.amount is null and measured.kind = 'coded' then 'unknown_level'
            when measured.amount is null then 'not_a_number'
            -- An FiO2 of zero is impossible: systems send it for an empty field.
            when measured.concept = 'fio2' and measured.amount = 0 then 'missing_value'
            when measured.concept = 'fio2' and measured.amount between 0.2 and 0.21 then null
            when
                measured.amount < bounds.lowest or measured.amount > bounds.highest
                or (bounds.excludes_lowest and measured.amount = bounds.lowest)
                then 'out_of_bounds'
        end as own_problem
    from measured
    left join {{ ref('concepts') }} as bounds on measured.concept = bounds.concept
),

-- If one value in an entry has a problem, all of the entry's values are set aside.
judged as (
    select
        *,
        max(own_problem) over (partition by entry_number) as entry_problem
    from checked
)

select
    code,
    unit,
    specimen,
    value_text,
    status_text,
    concept,
    key_concept,
    sampled_from,
    spans_stays,
    value,
    is_coded,
    is_implied,
    entry_problem as problem,
    coalesce(unused, case when status = 'not_done' then 'not_measured' end) as unused,
    coalesce(status = 'withdrawn', false) as is_cancelled,
    kind = 'blood' or concept = 'sars_cov_2' as is_from_laboratory,
    case
        when value = 0 and concept in (
            'heart_rate', 'respiratory_rate', 'systolic_bp', 'diastolic_bp', 'mean_arterial_pressure'
        ) then 'zero_vital_sign'
        else remark
    end as remark,
    {% set with_unit = ["'value'", "trim(value_text || ' ' || unit_text)"] %}
    {{ failed_word({
        'unknown_status': ["'status'", 'status_text'],
        'unknown_specimen': ["'specimen'", 'specimen_text'],
        'unknown_unit': ["'unit'", 'unit_text'],
        'unknown_level': ['concept', 'value_text'],
        'not_a_number': ["'value'", 'value_text'],
        'missing_unit': with_unit,
        'conflicting_units': with_unit,
        'out_of_bounds': with_unit,
    }, 'entry_problem') }}
from judged
where not is_implied or (entry_problem is null and status = 'stands')
