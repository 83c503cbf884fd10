{% set ratios = {
    'neutrophil_lymphocyte_ratio': ('neutrophils', 'lymphocytes'), 'il6_il10_ratio': ('il6', 'il10')
} %}
{% set value = "case when facts.concept = 'ph' and facts.specimen != 'arterial' then facts.value + 0.03 else facts.value end" %}
{% set is_trended = 'concept in ' ~ quoted_list(trended_tests()) %}

with samples as (
    select
        point_id,
        concept,
        seconds_old,
        {{ exact_mean('value') }} as value,
        {{ exact_mean('next_value') }} as next_value,
        min(value) as lowest,
        max(value) as highest
    from ({{ observations_by_day(blood_tests(), value) }}) as results
    group by point_id, concept, seconds_old
),

with_ratios as (
    select * from samples
    {% for ratio, (numerator, denominator) in ratios.items() %}
        union all

        select
            point_id,
            '{{ ratio }}' as concept,
            seconds_old,
            {% for column in ['value', 'next_value'] %}
                {{ pivoted(numerator, column) }} / nullif({{ pivoted(denominator, column) }}, 0) as {{ column }},
            {% endfor %}
            null as lowest,
            null as highest
        from samples
        where concept in ('{{ numerator }}', '{{ denominator }}')
        group by point_id, seconds_old
    {% endfor %}
),

days as (
    select
        point_id,
        concept,
        {% for prefix in ['', 'next_'] %}
            {{ first_by(prefix ~ 'value', 'seconds_old') }} as {{ prefix }}latest,
            {{ median('case when ' ~ is_trended ~ ' then ' ~ prefix ~ 'value end') }} as {{ prefix }}middle,
        {% endfor %}
        count(value) as day_count,
        min(lowest) as day_min,
        max(highest) as day_max
    from with_ratios
    group by point_id, concept
),

wide as (
    select
        point_id,
        {% for prefix in ['', 'next_'] %}
            {% for test in blood_tests() + ratios | list %}
                {{ pivoted(test, prefix ~ 'latest') }} as {{ prefix }}{{ test }},
            {% endfor %}
            {% for test in trended_tests() %}
                {{ pivoted(test, prefix ~ 'middle') }} as {{ prefix }}{{ test }}_median,
            {% endfor %}
        {% endfor %}
        {% for test in counted_tests() %}
            {{ pivoted(test, 'day_count') }} as {{ test }}_count,
        {% endfor %}
        sum(day_count) filter (where concept in {{ quoted_list(blood_tests()) }}) as result_count,
        {{ excess(135, pivoted('sodium', 'day_min')) }} as hyponatraemia,
        {{ excess(pivoted('sodium', 'day_max'), 145) }} as hypernatraemia,
        {{ excess(7.35, pivoted('ph', 'day_min')) }} as acidosis,
        {{ excess(pivoted('ph', 'day_max'), 7.45) }} as alkalosis
    from days
    group by point_id
)

select
    today.hyponatraemia,
    today.hypernatraemia,
    today.acidosis,
    today.alkalosis,
    today.result_count,
    {% for test in counted_tests() %}
        today.{{ test }}_count,
    {% endfor %}
    {% for test in blood_tests() %}
        coalesce(today.{{ test }}, earlier.next_{{ test }}) as {{ test }}_latest,
    {% endfor %}
    {% for ratio in ratios %}
        {{ round_half_up('coalesce(today.' ~ ratio ~ ', earlier.next_' ~ ratio ~ ')', 6) }} as {{ ratio }},
    {% endfor %}
    {% for test in trended_tests() %}
        {{ round_half_up('today.' ~ test ~ '_median - earlier.next_' ~ test ~ '_median', 6) }} as {{ test }}_trend,
    {% endfor %}
    coalesce(today.point_id, earlier.point_id + 1) as point_id
from {{ beside_the_day_before('wide') }}
