{% set needed = ['spo2', 'systolic_bp', 'heart_rate', 'temperature', 'consciousness'] %}
{% set distance = nearness('anchors.observed_at', 'items.observed_at') %}
{% set waits = ['0e0'] %}
{% for item in needed + ['diastolic_bp'] %}
    {% do waits.append(first_by(
        'case when items.' ~ item ~ ' is not null then '
        ~ seconds_between('anchors.observed_at', 'items.observed_at') ~ ' end',
        distance
    )) %}
{% endfor %}

with anchors as (
    select
        rounds.point_id,
        rounds.observed_at,
        rounds.respiratory_rate,
        -- A prediction time takes its newest complete set, and an admission its first.
        coalesce(
            rounds.seconds_old, {{ seconds_between('admissions.admitted_at', 'rounds.observed_at') }}
        ) as preference
    from {{ ref('int_rounds') }} as rounds
    left join {{ ref('int_admissions') }} as admissions on rounds.point_id = admissions.point_id
    where
        rounds.respiratory_rate is not null
        and (
            rounds.seconds_old <= 12 * 3600
            or abs({{ seconds_between('admissions.admitted_at', 'rounds.observed_at') }}) <= 24 * 3600
        )
),

nearby as (
    select
        anchors.*,
        {% for item in needed + ['diastolic_bp'] %}
            {{ first_by('items.' ~ item, distance) }} as {{ item }},
        {% endfor %}
        {{ greatest_of(waits) }} as seconds_to_last_item
    from anchors
    inner join {{ ref('int_rounds') }} as items
        on
            anchors.point_id = items.point_id
            and items.observed_at >= anchors.observed_at - interval '30' minute
            and items.observed_at <= anchors.observed_at + interval '30' minute
    group by anchors.point_id, anchors.observed_at, anchors.respiratory_rate, anchors.preference
),

complete as (
    select
        *,
        row_number() over (partition by point_id order by preference) as place
    from nearby
    where {{ needed | join(' is not null and ') }} is not null
)

select * from complete
where place = 1
