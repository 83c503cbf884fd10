{% set ratios = {
    'neutrophil_lymphocyte_ratio': ('neutrophils', 'lymphocytes'), 'il6_il10_ratio': ('il6', 'il10')
} %}

with results as (
    select
        point_id,
        concept,
        seconds_old,
        case when concept = 'ph' and specimen != 'arterial' then value + 0.03 else value end as value
    from ({{ observations_at_points(blood_tests(), 2880) }}) as readings
),

samples as (
    select
        point_id,
        concept,
        seconds_old,
        {{ exact_mean('value') }} as value,
        min(value) as lowest,
        max(value) as highest
    from results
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
            {{ pivoted(numerator, 'value') }} / nullif({{ pivoted(denominator, 'value') }}, 0)
                as value,
            null as lowest,
            null as highest
        from samples
        where concept in ('{{ numerator }}', '{{ denominator }}')
        group by point_id, seconds_old
    {% endfor %}
),

summaries as (
    select
        point_id,
        concept,
        {{ first_by('value', 'seconds_old') }} as latest,
        min({{ last_day('lowest') }}) as day_min,
        max({{ last_day('highest') }}) as day_max,
        {{ trend('case when concept in ' ~ quoted_list(trended_tests()) ~ ' then value end') }}
            as day_trend
    from with_ratios
    group by point_id, concept
)

select
    point_id,
    {% for test in blood_tests() %}
        {{ pivoted(test, 'latest') }} as {{ test }}_latest,
    {% endfor %}
    {% for ratio in ratios %}
        {{ round_half_up(pivoted(ratio, 'latest'), 6) }} as {{ ratio }},
    {% endfor %}
    {% for test in trended_tests() %}
        {{ round_half_up(pivoted(test, 'day_trend'), 6) }} as {{ test }}_trend,
    {% endfor %}
    {{ excess(135, pivoted('sodium', 'day_min')) }} as hyponatraemia,
    {{ excess(pivoted('sodium', 'day_max'), 145) }} as hypernatraemia,
    {{ excess(7.35, pivoted('ph', 'day_min')) }} as acidosis,
    {{ excess(pivoted('ph', 'day_max'), 7.45) }} as alkalosis
from summaries
group by point_id
