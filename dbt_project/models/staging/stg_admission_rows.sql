-- What each row says by itself. A date alone is taken as the end of that day, so that no outcome is
-- known early.
with timed as (
    select
        *,
        {{ end_known_from(
            'discharged_text', 'discharged_at',
            greatest_of(['admitted_at', "case when stated_outcome = 'died' and died_at < discharged_at + interval '1' day then died_at end"])
        ) }} as left_at,
        {{ known_from('died_text', 'died_at') }} as dead_at,
        died_text is not null and died_at is null and not is_death_vague as has_unreadable_death,
        {{ joined((
            'patient_id admitted_at discharged_at died_at stated_outcome admission_type specialty age'
            ' hospital is_cancelled'
        ).replace(' ', " '|' ").split()) }} as content
    from {{ ref('stg_admission_text') }}
),

ended as (
    select
        *,
        case
            when stated_outcome is not null then stated_outcome
            when dead_at <= coalesce(left_at, dead_at) then 'died'
            when died_at = dead_at and died_at <= discharged_at + interval '1' hour then 'died'
            when died_at < dead_at and died_at <= discharged_at then 'died'
            when coalesce(died_at, death_period_from) > left_at + interval '24' hour then 'alive'
            when died_at > left_at and dead_at > left_at + interval '24' hour then 'alive'
            else 'unknown'
        end as outcome,
        case
            when coalesce(stated_outcome, 'died') = 'died' then {{ least_of(['left_at', 'dead_at']) }}
            else left_at
        end as ended_at,
        coalesce(
            stated_outcome != 'died' and dead_at <= coalesce(left_at, dead_at)
            and died_at < coalesce(discharged_at, {{ end_of_time() }})
            and (dead_at is distinct from left_at or dead_at > died_at),
            false
        ) as is_contradictory,
        min(content) over same_file != max(content) over same_file as is_conflicting
    from timed
    window same_file as (partition by admission_id, _file_id, _fault)
),

{% set ids = ["coalesce(patient_id, '')", 'admission_id'] %}
checked as (
    select
        *,
        case
            when _fault is not null then _fault
            -- A report's last line, with a label and a count where the ids belong.
            when
                admitted_at is null and (
                    {% for id in ids %}
                        {{ matches('lower(' ~ id ~ ')', '^(grand |sub.?)?totals?([^a-z0-9-]|$)') }}
                        or (
                            admitted_text is null
                            and {{ matches(id, '^[^0-9]+$| ') }} and {{ matches(ids[loop.revindex0], '^[0-9.,]*$') }}
                        )
                        {{ 'or' if not loop.last }}
                    {% endfor %}
                )
                and not is_cancelled
                then 'not_an_admission'
            when admission_id = '' then 'missing_id'
            when is_conflicting then 'conflicting_rows'
            when has_unknown_class then 'unknown_encounter_class'
            when status is null then 'unknown_status'
            when is_cancelled then null
            when patient_id is null then 'missing_id'
            when admitted_at is null then {{ time_problem('admitted_text') }}
            when {{ beyond_clock('admitted_at') }} then 'future_time'
            when coalesce(dead_at, death_period_until) < admitted_at then 'admitted_after_death'
            when discharged_text is not null and discharged_at is null and ended_at is null
                then 'unreadable_time'
            when ended_at < admitted_at then 'ends_before_start'
            when ended_at is not null then null
            when outcome in ('died', 'ecmo_transfer') then 'outcome_without_time'
            when status = 'ended' and not is_still_patient then 'outcome_without_time'
            when is_death_vague and coalesce(death_period_from <= {{ latest_known_time() }}, true)
                then 'outcome_without_time'
        end as problem,
        case
            when outcome = 'unknown' and (ended_at is not null or outcome_text is not null)
                and not is_still_patient
                then 'unknown_outcome'
            when has_unreadable_death then 'unreadable_death_time'
            when age_text is not null and not coalesce({{ is_possible_age('age') }}, false) then 'unreadable_age'
            when admission_type_text is not null and admission_type_word is null then 'unknown_admission_type'
            when specialty_text is not null and specialty is null then 'unknown_specialty'
            when
                {{ at_clock_change('admitted_text', 'admitted_at') }}
                or {{ at_clock_change('discharged_text', 'discharged_at') }}
                then 'clock_change'
            when {{ beyond_clock('ended_at') }} then 'discharge_in_future'
        end as remark,
        -- A newer row that is bad shows the older one to be out of date, so it sets the admission aside.
        _fault is null and _unused is null and _file_id = max(
            case when _fault is null and _unused is null then _file_id end
        ) over (
            partition by
                admission_id,
                case when admission_id = '' then {{ joined(['patient_id', "'|'", 'admitted_text']) }} end
        ) as is_last_version
    from ended
)

{{ with_disposition('checked', 'admission_id') }}
