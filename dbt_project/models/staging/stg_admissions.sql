with typed as (
    select
        admission_id,
        hospital,
        _load_id,
        _file_id,
        _line,
        _fault,
        _unused,
        nullif(patient_id, '') as patient_id,
        admitted_at as admitted_text,
        discharged_at as discharged_text,
        died_at as died_text,
        outcome as outcome_text,
        {{ read_time('admitted_at') }} as admitted_at,
        {{ read_time('discharged_at') }} as discharged_at,
        {{ read_time('died_at') }} as died_at,
        {{ read_time('expected_discharge_at') }} as expected_discharge_at,
        {{ meaning_of('outcome', 'source.outcome') }} as stated_outcome,
        {{ meaning_of('admission_type', 'source.admission_type') }} as admission_type,
        {{ meaning_of('specialty', 'source.specialty') }} as specialty,
        {{ try_number('age') }} as age,
        {{ is_cancelled('status') }} as is_cancelled
    from {{ contract_table('admissions') }} as source
    where {{ in_scope('admission_id', 'admission') }}
    {{ computed_once() }}
),

-- A date alone is taken as the end of that day, so that no outcome is known early.
timed as (
    select
        *,
        {{ known_from('discharged_text', 'discharged_at') }} as left_at,
        {{ known_from('died_text', 'died_at') }} as dead_at,
        {{ joined((
            'patient_id admitted_at discharged_at died_at stated_outcome admission_type specialty age'
            ' hospital is_cancelled'
        ).replace(' ', " '|' ").split()) }} as content
    from typed
),

ended as (
    select
        *,
        case
            when stated_outcome is not null then stated_outcome
            when dead_at <= coalesce(left_at, dead_at) then 'died'
            when dead_at > left_at + interval '24' hour then 'alive'
            else 'unknown'
        end as outcome,
        case
            when coalesce(stated_outcome, 'died') = 'died' then {{ least_of(['left_at', 'dead_at']) }}
            else left_at
        end as ended_at,
        min(content) over same_file != max(content) over same_file as is_conflicting
    from timed
    window same_file as (partition by admission_id, _file_id, _fault)
),

checked as (
    select
        *,
        case
            when _fault is not null then _fault
            when admission_id = '' then 'missing_id'
            when is_conflicting then 'conflicting_rows'
            when is_cancelled then null
            when patient_id is null then 'missing_id'
            when
                admitted_at is null
                or admitted_at < timestamp '1970-01-02 00:00:00'
                or (discharged_text is not null and discharged_at is null)
                or (died_text is not null and died_at is null)
                then 'unreadable_time'
            when {{ beyond_clock('admitted_at') }} then 'future_time'
            when ended_at < admitted_at then 'ends_before_start'
            when outcome_text is not null and stated_outcome is null and ended_at is not null
                then 'unknown_outcome'
            when outcome != 'died' and dead_at < coalesce(left_at, {{ end_of_time() }})
                then 'contradictory_outcome'
            when outcome in ('died', 'ecmo_transfer') and ended_at is null
                then 'outcome_without_time'
        end as problem,
        case
            when
                {{ at_clock_change('admitted_text', 'admitted_at') }}
                or {{ at_clock_change('discharged_text', 'discharged_at') }}
                then 'clock_change'
            when {{ beyond_clock('ended_at') }} then 'discharge_in_future'
        end as remark
    from ended
)

{{ with_disposition('checked', 'admission_id') }}
