{#
    Carrying every entry to every later landmark would be quadratic in the length of stay. An entry
    can be dropped once a later one that is never corrected has been known for the widest window
    (48 hours, plus one for pairing with PaO2). An entry that may begin a run of equal values marks
    when the value changed, so only a certain change can displace it.
#}
with entries as (
    select
        *,
        superseded_at = {{ end_of_time() }} as is_final,
        count(*) over (partition by stay_number, concept, observed_at) = 1 as is_alone,
        greatest(available_at, observed_at + interval '49' hour) as displaces_from
    from ({{ observations_of_spell(oxygen_concepts() + ['gcs', 'frailty']) }}) as lasting
    where stay_number in (select series.stay_number from {{ ref('int_series') }} as series)
),

compared as (
    select
        *,
        coalesce(
            is_alone
            and lag(is_alone and is_final) over in_order
            and lag(available_at) over in_order <= available_at,
            false
        ) as has_certain_predecessor,
        lag(value) over in_order as previous_value
    from entries
    window in_order as (partition by stay_number, concept order by observed_at)
)

select
    stay_number,
    concept,
    value,
    observed_at,
    available_at,
    {% set displaced_from %}
        case
            when has_certain_predecessor and value = previous_value
                then min(case when is_final then displaces_from end) over later_entries
            else min(case
                when is_final and has_certain_predecessor and value != previous_value
                    then displaces_from
            end) over later_entries
        end
    {% endset %}
    {{ least_of(['superseded_at', displaced_from]) }} as needed_until
from compared
window later_entries as (
    partition by stay_number, concept order by observed_at desc
    groups between unbounded preceding and 1 preceding
)
