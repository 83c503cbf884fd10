select
    scores.*,
    outcomes.ended_at,
    outcomes.outcome,
    case
        when outcomes.admission_id is null or outcomes.ended_at < scores.prediction_time then null
{% for model in models.values() %}
{% for rows in model.rows if rows.horizon_hours %}
        when scores.model = '{{ model.name }}' and scores.kind in ('{{ rows.kinds | join("', '") }}')
            then case {{ event_within(
                rows.horizon_hours, 'scores.prediction_time',
                'outcomes.spell_ended_at', 'outcomes.outcome', 'shown.as_of'
            ) }}
                when 'death' then 1
                when 'pending' then null
                when 'unknown' then null
                else 0
            end
{% endfor %}
{% endfor %}
        -- The scores of a model that has been removed had a horizon that is no longer known.
        when scores.model not in ('{{ models | join("', '") }}') then null
        when outcomes.outcome = 'died' then 1
        when outcomes.outcome in ('alive', 'ecmo_transfer') then 0
    end as died,
    outcomes.spell_ended_at
from {reporting}.scores as scores
inner join {reporting}.runs as shown on shown.is_shown
left join {reporting}.admission_outcomes as outcomes on scores.admission_id = outcomes.admission_id
