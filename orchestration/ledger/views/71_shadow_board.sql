{% macro in_use(column) -%}
case scores.model
{% for model in models.values() if column in model.board_columns and "risk" in model.board_columns %}
        when '{{ model.name }}' then board.{{ model.name }}_{{ column }}
{% endfor %}
    end
{%- endmacro %}
select
    scores.release_id,
    scores.model,
    board.as_of,
    board.admission_id,
    board.display_id,
    board.ward_name,
    board.bed,
    {{ in_use("risk") }} as risk_in_use,
    scores.risk as shadow_risk,
    {{ in_use("band") }} as band_in_use,
    scores.band as shadow_band,
    scores.band is distinct from case when {{ in_use("risk") }} is not null then {{ in_use("band") }} end
        as changes_band
from {reporting}.ward_board as board
inner join {reporting}.shadow_scores as scores
    on
        board.admission_id = scores.admission_id and scores.kind != 'landmark'
        and (scores.kind != 'current' or scores.prediction_time = board.as_of)
inner join {reporting}.releases as releases on scores.release_id = releases.release_id
where releases.is_shadow and scores.status != 'not_eligible'
