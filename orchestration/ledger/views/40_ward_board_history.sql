{% set only_shown = only_shown is defined %}
{% set is_newly_high = "coalesce(board.priority = 'high' and board.priority_before != 'high', false)" %}
{% macro same_patient(rows) -%}
{{ rows }}.run_id = board.run_id and {{ rows }}.admission_id = board.admission_id and {{ rows }}.is_restated = board.is_restated
{%- endmacro %}
select
    runs.as_of,
    board.run_id, board.sort_order, board.priority,
    board.admission_id, board.patient_id, board.display_id,
    board.hospital, board.ward, board.bed, board.level_of_care,
    board.admitted_at, board.expected_discharge_at, board.end_of_life_care,
    board.vitals_at, board.vitals_age_hours, board.has_stale_vitals, board.on_oxygen,
    board.day_of_stay,
    board.review_status, board.review_reason, board.review_rank, board.review_cautions,
    {% for model in models.values() %}
    {% for column in model.board_columns %}
    {{ "board" if column in model.extra_board_columns else "pivoted" }}.{{ model.name }}_{{ column }},
    {% endfor %}
    {{ "board.news2_later_alert," if model.name == "news2" }}
    {% endfor %}
    board.doubts, board.is_getting_sicker,
    board.news2_at_least, board.news2_missing,
    board.news2_shown, board.news2_shown_text, board.news2_shown_at, board.news2_round_drivers,
    board.news2_priority, board.news2_before, board.news2_trend, board.news2_change_text,
    board.review_not_checked, board.set_aside_reason,
    coalesce(pivoted.carm_nb_risk, pivoted.carm_n_risk) as admission_risk,
    case
        when pivoted.carm_nb_risk is not null then 'carm_nb'
        when pivoted.carm_n_risk is not null then 'carm_n'
    end as admission_risk_model,
    case when pivoted.carm_nb_risk is null then pivoted.carm_n_band else pivoted.carm_nb_band end as admission_risk_band,
    {{ local("runs.as_of") }} as as_of_local,
    cast({{ local("runs.as_of") }} as date) as as_of_date,
    {{ local("board.admitted_at") }} as admitted_at_local,
    {{ local("board.expected_discharge_at") }} as expected_discharge_at_local,
    {{ local("board.vitals_at") }} as vitals_at_local,
    settings.is_synthetic,
    coalesce(board.ward, '(no ward)') as ward_name,
    md5(coalesce(board.ward, '')) as ward_key,
    md5(board.admission_id) as admission_key,
    cast(board.run_id as bigint) * 1000000 + board.sort_order as board_key,
    date_part('epoch', runs.as_of - board.news2_shown_at) / 3600 as news2_age_hours,
    chances.discharge_chance_24h, chances.discharge_chance_48h,
    board.is_stable, board.discharge_barriers, board.discharge_cautions, board.discharge_not_checked,
    {{ local("board.news2_shown_at") }} as news2_shown_at_local,
    board.priority_before,
    {{ is_newly_high }} as is_newly_high,
    board.is_getting_sicker or {{ is_newly_high }} as is_newly_worse
from {{ with_restated("board_patients", only_shown) }} as board
{# PostgreSQL passes a patient's filters into a lateral join, and DuckDB into a grouped one. #}
left join {{ "lateral" if engine == "postgres" }} (
    select
        {% for model in models.values() %}
        {% for column in model.board_columns if column not in model.extra_board_columns %}
        max(case when scores.model = '{{ model.name }}' then scores.{{ "prediction_time" if column == "time" else column }} end)
            as {{ model.name }}_{{ column }},
        {% endfor %}
        {% endfor %}
        scores.run_id, scores.admission_id, scores.is_restated
    from {{ with_restated("board_scores", only_shown) }} as scores
    {{ "where " ~ same_patient("scores") if engine == "postgres" }}
    group by scores.run_id, scores.admission_id, scores.is_restated
) as pivoted on {{ "true" if engine == "postgres" else same_patient("pivoted") }}
left join (
    select * from {ledger}.discharge_chances
    where run_id not in {{ runs_with_a_withdrawn_load() }}{{ " and run_id = " ~ shown_run() if only_shown }}
) as chances
    on board.run_id = chances.run_id and board.admission_id = chances.admission_id and board.set_aside_reason is null
{{ join_published("board") }}
inner join {ledger}.run_settings as settings on board.run_id = settings.run_id
where {{ is_in_force("board") }}
