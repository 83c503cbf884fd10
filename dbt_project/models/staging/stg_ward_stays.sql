with typed as (
    select
        admission_id,
        ward,
        bed,
        _file_id,
        _line,
        _fault,
        _unused,
        started_at as started_text,
        {{ unless_placeholder('ended_at') }} as ended_text,
        {{ read_time('started_at') }} as started_at,
        {{ read_time('ended_at') }} as ended_at,
        level_of_care as level_text,
        status as status_text,
        coalesce(
            {{ meaning_of('level_of_care', 'source.level_of_care') }},
            case
                when {{ matches(
                    'lower(ward)', '(^|[^a-z])([a-z]{0,3}icu|ccu|itu|(intensive|critical).?(care|therapy))([^a-z]|$)'
                ) }} and not {{ matches('lower(ward)', 'step.?down|non.?icu|post.?icu') }} then 'icu'
                when level_of_care is null then 'ward'
            end
        ) as level_of_care,
        {{ status_of('ward_stay', 'source.status') }} as status
    from {{ contract_table('ward_stays') }} as source
    where {{ in_scope('admission_id', 'admission') }}
    {{ computed_once() }}
),

checked as (
    select
        typed.*,
        coalesce(typed.status != 'stands', false) as is_cancelled,
        {{ known_from('typed.started_text', 'typed.started_at') }} as known_at,
        {{ end_known_from('typed.ended_text', 'typed.ended_at', 'typed.started_at') }} as over_at,
        case
            when typed._fault is not null then typed._fault
            when typed.admission_id = '' then 'missing_id'
            when typed.started_at is null then {{ time_problem('typed.started_text') }}
            when typed.status is null then 'unknown_status'
            when typed.status != 'stands' then null
            when typed.ward is null then 'missing_value'
            when {{ beyond_clock('typed.started_at') }} then 'future_time'
            when {{ end_known_from('typed.ended_text', 'typed.ended_at', 'typed.started_at') }} < typed.started_at
                then 'ends_before_start'
            when not {{ is_known_admission('typed.admission_id') }} then 'admission_not_found'
        end as problem,
        case
            when typed.ended_text is not null and typed.ended_at is null then 'unreadable_end'
            when {{ at_clock_change('typed.started_text', 'typed.started_at') }} then 'clock_change'
            when typed.level_text is not null and typed.level_of_care is null
                then 'unknown_level_of_care'
        end as remark
    from typed
),

explained as (
    select
        *,
        {{ failed_word({
            'unknown_status': ["'status'", 'status_text'], 'unknown_level_of_care': ["'level_of_care'", 'level_text']
        }, 'coalesce(problem, remark)') }}
    from checked
)

{{ with_disposition('explained', 'admission_id, started_at') }}
