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
        ended_at as ended_text,
        {{ read_time('started_at') }} as started_at,
        {{ read_time('ended_at') }} as ended_at,
        level_of_care as level_text,
        {{ meaning_of('level_of_care', 'source.level_of_care') }} as level_of_care,
        {{ is_cancelled('status') }} as is_cancelled
    from {{ contract_table('ward_stays') }} as source
    where {{ in_scope('admission_id', 'admission') }}
    {{ computed_once() }}
),

checked as (
    select
        typed.*,
        {{ known_from('typed.started_text', 'typed.started_at') }} as known_at,
        {{ known_from('typed.ended_text', 'typed.ended_at') }} as over_at,
        case
            when typed._fault is not null then typed._fault
            when typed.admission_id = '' then 'missing_id'
            when typed.started_at is null then 'unreadable_time'
            when typed.is_cancelled then null
            when typed.ended_text is not null and typed.ended_at is null then 'unreadable_time'
            when typed.ward is null then 'missing_value'
            when {{ beyond_clock('typed.started_at') }} then 'future_time'
            when {{ known_from('typed.ended_text', 'typed.ended_at') }} < typed.started_at
                then 'ends_before_start'
            when not {{ is_known_admission('typed.admission_id') }} then 'admission_not_found'
        end as problem,
        case
            when {{ at_clock_change('typed.started_text', 'typed.started_at') }} then 'clock_change'
            when typed.level_text is not null and typed.level_of_care is null
                then 'unknown_level_of_care'
        end as remark
    from typed
)

{{ with_disposition('checked', 'admission_id, started_at') }}
