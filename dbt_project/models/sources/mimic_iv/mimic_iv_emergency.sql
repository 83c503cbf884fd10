{% set signs = {
    'heartrate': 'heart_rate', 'resprate': 'respiratory_rate', 'o2sat': 'spo2',
    'sbp': 'systolic_bp', 'dbp': 'diastolic_bp', 'temperature': 'temperature',
} %}

with stays as (
    select
        *,
        row_number() over (
            partition by subject_id, stay_id order by _file_id desc, _line desc
        ) as place
    from {{ stored('mimic_iv', 'edstays') }} as edstays
),

rounds as (
    {% for table, time in [('vitalsign', 'charttime'), ('triage', 'null')] %}
        select
            subject_id,
            stay_id,
            {{ signs | join(', ') }},
            {{ time }} as charttime,
            {{ (table == 'triage') | lower }} as is_triage,
            _load_id,
            _file_id,
            _line,
            _fault
        from {{ stored('mimic_iv', table) }} as source
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

readings as (
    select
        rounds.*,
        signs.code,
        case signs.code
            {% for column, code in signs.items() %}
                when '{{ code }}' then rounds.{{ column }}
            {% endfor %}
        end as value
    from rounds
    cross join (values ('{{ signs.values() | join("'), ('") }}')) as signs (code)
)

select
    readings.subject_id as patient_id,
    readings.code,
    readings.value,
    case when readings.is_triage then stays.intime else readings.charttime end as observed_at,
    stays.hadm_id as admission_id,
    -- Most temperatures are in °F and some in °C. With no unit, staging tells them by size.
    cast(null as varchar) as unit,
    cast(null as varchar) as available_at,
    {{ greatest_of(['readings._load_id', 'stays._load_id']) }} as _load_id,
    readings._file_id,
    readings._line,
    readings._fault,
    case when readings.value is null and readings._fault is null then 'not_measured' end as _unused
from readings
left join stays
    on readings.subject_id = stays.subject_id and readings.stay_id = stays.stay_id and stays.place = 1
-- A line that could not be split is one fault, not six.
where readings._fault is null or readings.code = 'heart_rate'

union all

-- The look-up table's own bad lines, so that they are reported.
select
    '' as patient_id,
    {{ 'null, ' * 6 }}
    _load_id,
    _file_id,
    _line,
    _fault,
    null as _unused
from {{ stored('mimic_iv', 'edstays') }} as edstays
where _fault is not null
