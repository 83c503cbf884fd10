with source as (
    select * from {{ rows_of_people('diagnoses') }} as source
),

-- A code may be marked with its version, as ICD9:V45.1, and may come before its name.
{% set parts = '^(?:ICD-?(9|10)(?:-?CM)?:)? *([A-Z]? ?[0-9][0-9A-Z]*(?:[.][0-9A-Z]*|[ ,-][0-9]{1,2}$)?)(.*)$' %}
split as (
    select
        code_text,
        {{ substituted('written', parts, '\\1') }} as marked_version,
        replace({{ substituted(substituted('written', parts, '\\2'), '([0-9])[ ,-]', '\\1.') }}, ' ', '') as dotted,
        {{ substituted('written', parts, '\\3') }} as rest
    from (
        select distinct
            code as code_text,
            upper({{ half_width('code') }}) as written
        from source
    ) as seen
    where {{ matches('written', parts) }}
    {{ computed_once() }}
),

{% set icd_9 = '^(([0-9]{3}|V[0-9]{2})[.]?[0-9]{0,2}|E[089][0-9]{2}[.]?[0-9]?)$' %}
{% set icd_10 = '^[A-Z][0-9][0-9A-Z][.]?[0-9A-Z]{0,4}$' %}
codes as (
    select
        code_text,
        replace(dotted, '.', '') as code,
        marked_version != '10' and {{ matches('dotted', icd_9) }} as may_be_icd_9,
        marked_version != '9' and {{ matches('dotted', icd_10) }} as may_be_icd_10
    from split
    -- A second code would be lost, unless it is an ICD-10 asterisk code, which only names the manifestation.
    where rest like '%*%' or not {{ matches('rest', '^[ ,;/+&|]+([A-Z][0-9]|[0-9]{2})[0-9]') }}
),

typed as (
    select
        source.person_id as patient_id,
        source.admission_id,
        source._file_id,
        source._line,
        source._fault,
        source._unused,
        source.code as code_text,
        source.status as status_text,
        {{ unless_placeholder('source.recorded_at') }} as recorded_text,
        coalesce(codes.code, upper(source.code)) as code,
        {{ read_time('source.recorded_at') }} as recorded_at,
        {{ status_of('diagnosis', 'source.status') }} as status,
        -- Both versions have codes that start with E or V. Such a code goes with the rest of its stay's.
        case
            when codes.may_be_icd_9 and not codes.may_be_icd_10 then 9
            when
                codes.may_be_icd_9
                and bool_or(codes.may_be_icd_9 and not codes.may_be_icd_10) over same_stay
                and not bool_or(codes.may_be_icd_10 and not codes.may_be_icd_9) over same_stay
                then 9
            when codes.may_be_icd_10 then 10
        end as icd_version
    from source
    left join codes on source.code = codes.code_text
    window same_stay as (partition by source.person_id, source.admission_id)
    {{ computed_once() }}
),

checked as (
    select
        typed.*,
        coalesce(typed.status != 'stands', false) as is_cancelled,
        coalesce(named.stay_number, catchment.stay_number) as stay_number,
        coalesce(
            {{ known_from('typed.recorded_text', 'typed.recorded_at') }}, named.ended_at
        ) as known_at,
        case
            when typed._fault is not null then typed._fault
            when typed.patient_id = '' then 'missing_id'
            when typed.code is null then 'missing_value'
            when typed.status is null then 'unknown_status'
            when typed.status != 'stands' then null
            when typed.icd_version is null then 'unknown_diagnosis'
            when typed.recorded_text is not null and typed.recorded_at is null
                then 'unreadable_time'
            when {{ beyond_clock('typed.recorded_at') }} then 'future_time'
            when typed.recorded_at is null and named.stay_number is null then 'admission_not_found'
        end as problem,
        case
            when {{ at_clock_change('typed.recorded_text', 'typed.recorded_at') }}
                then 'clock_change'
        end as remark
    from typed
    {{ join_stay('typed', 'typed.recorded_at') }}
),

explained as (
    select
        *,
        -- From this time on, the patient may have a condition that the rest of their codes do not show.
        case
            when max(case when is_cancelled then _file_id end) over same_code >= _file_id then null
            when _unused = 'no_icd_code' then known_at
            when _unused is not null then null
            when problem in ('unknown_diagnosis', 'unknown_status') then known_at
            when problem = 'unreadable_time' then timestamp '1970-01-01 00:00:00'
        end as unread_at,
        {{ failed_word({
            'unknown_status': ["'status'", 'status_text'], 'unknown_diagnosis': ["'value'", 'code_text'],
        }) }}
    from checked
    window same_code as (partition by patient_id, admission_id, code)
)

{{ with_disposition(
    'explained', 'patient_id, admission_id, code', 'is_cancelled desc, known_at nulls last, _line'
) }}
