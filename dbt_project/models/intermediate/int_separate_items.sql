{% set items = news2_signs() + ['diastolic_bp', 'consciousness'] %}
{% set after_admission = seconds_between('admissions.admitted_at', 'entries.observed_at') %}
{% set item_times = [] %}
{% for item in items %}
    {% do item_times.append('min(case when ' ~ item ~ ' is not null then observed_at end)') %}
{% endfor %}

-- A prediction time takes each item's latest value, and an admission its first.
with rounds as (
    select
        entries.*,
        coalesce(entries.seconds_old, {{ after_admission }}) as preference
    from {{ ref('int_rounds') }} as entries
    left join {{ ref('int_admissions') }} as admissions on entries.point_id = admissions.point_id
    where entries.seconds_old <= 12 * 3600 or abs({{ after_admission }}) <= 24 * 3600
),

items as (
    select
        point_id,
        {% for item in items %}
            {{ first_by(item, 'preference') }} as {{ item }},
        {% endfor %}
        {{ greatest_of(item_times) }} as last_first_at
    from rounds
    group by point_id
),

-- Oxygen may last from an earlier stay, so an admission takes the entry nearest to it.
entries as (
    select
        entries.*,
        coalesce(entries.seconds_old, {{ nearness('admissions.admitted_at', 'entries.observed_at') }}) as preference
    from {{ ref('int_oxygen_states') }} as entries
    left join {{ ref('int_admissions') }} as admissions on entries.point_id = admissions.point_id
    where
        (entries.is_entry or entries.scale_entry is not null)
        and (entries.seconds_old is not null or {{ after_admission }} <= 24 * 3600)
),

oxygen as (
    select
        *,
        row_number() over (partition by point_id order by preference) as place
    from entries
    where is_entry
),

scales as (
    select
        *,
        row_number() over (partition by point_id order by preference) as place
    from entries
    where scale_entry is not null
),

sets as (
    select
        items.point_id,
        {% for item in items[:-1] %}
            items.{{ item }} as set_{{ item }},
        {% endfor %}
        items.consciousness,
        oxygen.fio2,
        coalesce(oxygen.on_oxygen, 0) as set_on_oxygen,
        cast(coalesce(scales.scale_entry, 1) as integer) as set_spo2_scale,
        {{ flag('oxygen.point_id is null') }} as news2_oxygen_assumed,
        {{ flag("oxygen.device in ('cpap', 'bipap', 'ventilator')") }} as breathing_support,
        case when oxygen.on_oxygen = 1 then oxygen.flow else 0 end as set_oxygen_flow,
        {{ greatest_of(['items.last_first_at', 'oxygen.observed_at', 'scales.observed_at']) }} as last_item_at
    from items
    left join oxygen on items.point_id = oxygen.point_id and oxygen.place = 1
    left join scales on items.point_id = scales.point_id and scales.place = 1
    where coalesce(items.{{ news2_signs() | join(', items.') }}) is not null
),

scored as (
    {{ with_news2_points('sets') }}
)

select
    *,
    coalesce({{ news2_point_columns() | join(', 0) + coalesce(') }}, 0) as news2,
    {{ greatest_of(news2_point_columns()) }} as worst_points
from scored
