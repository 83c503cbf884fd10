with inputs as (
    select versions.* from {ledger}.input_rows as versions
    {{ join_latest_months("versions", "input_rows") }}
),

baselines as (
    select
        *,
        row_number() over (partition by release_id, term order by period_start) as place
    from inputs
    where admissions_recorded >= 100 and standard_deviation > 0
),

compared as (
    select
        inputs.*,
        baselines.period_start as baseline_period_start,
        baselines.mean_value as baseline_mean,
        (inputs.mean_value - baselines.mean_value) / baselines.standard_deviation as shift,
        1.96 * sqrt(
            power(inputs.standard_deviation / baselines.standard_deviation, 2)
            / nullif(inputs.admissions_recorded, 0)
            + 1.0 / baselines.admissions_recorded
        ) as margin
    from inputs
    left join baselines
        on
            inputs.release_id = baselines.release_id and inputs.term = baselines.term
            and baselines.place = 1 and inputs.period_start > baselines.period_start
)

select
    run_id,
    model,
    release_id,
    period_start,
    term,
    admissions_recorded,
    share_recorded,
    mean_value,
    standard_deviation,
    baseline_period_start,
    baseline_mean,
    shift,
    shift - margin as shift_low,
    shift + margin as shift_high,
    coalesce(admissions_recorded >= 30 and abs(shift) - margin > 0.2, false) as has_drifted,
    md5(concat_ws('/', release_id, period_start, term)) as drift_key
from compared
