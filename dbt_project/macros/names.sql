{# Lists that several models must agree on. #}

{% macro summarised_vital_signs() %}
    {{ return([
        'heart_rate', 'mean_arterial_pressure', 'temperature', 'respiratory_rate', 'sf_ratio', 'pf_ratio',
        'systolic_bp', 'spo2', 'gcs',
    ]) }}
{% endmacro %}

{% macro counted_signs() %}{{ return(['heart_rate', 'respiratory_rate', 'temperature', 'gcs', 'fio2']) }}{% endmacro %}

{% macro counted_tests() %}{{ return(['creatinine', 'lactate', 'ph']) }}{% endmacro %}

{# The concepts whose worst value of the stay is kept, each with the worse direction. #}
{% macro stay_extremes() %}
    {{ return({
        'heart_rate': 'max', 'respiratory_rate': 'max', 'systolic_bp': 'min', 'spo2': 'min', 'gcs': 'min',
        'lactate': 'max', 'creatinine': 'max',
    }) }}
{% endmacro %}

{% macro news2_signs() %}
    {{ return(['respiratory_rate', 'spo2', 'systolic_bp', 'heart_rate', 'temperature']) }}
{% endmacro %}

{# From seeds/concepts.csv. #}
{% macro blood_tests() %}{{ return(var('blood_tests')) }}{% endmacro %}

{% macro trended_tests() %}
    {{ return(['crp', 'wcc', 'platelets', 'haemoglobin', 'creatinine', 'sodium', 'potassium']) }}
{% endmacro %}

{% macro admission_bloods() %}
    {{ return(['albumin', 'creatinine', 'haemoglobin', 'potassium', 'sodium', 'urea', 'wcc']) }}
{% endmacro %}

{% macro comorbidities() %}
    {{ return([
        'hypertension', 'diabetes', 'liver_disease', 'asthma', 'other_respiratory_disease',
        'heart_disease', 'stroke', 'renal_disease', 'non_haematological_malignancy',
        'haematological_malignancy', 'immunocompromise', 'dementia',
    ]) }}
{% endmacro %}

{% macro treatments() %}
    {{ return(['icu', 'invasive_ventilation', 'renal_replacement', 'cardiovascular_support', 'steroid']) }}
{% endmacro %}

{% macro round_concepts() %}
    {{ return(['respiratory_rate', 'spo2', 'systolic_bp', 'diastolic_bp', 'heart_rate', 'temperature', 'alertness', 'gcs']) }}
{% endmacro %}

{% macro oxygen_concepts() %}
    {{ return(['oxygen_device', 'oxygen_flow', 'fio2', 'spo2_scale']) }}
{% endmacro %}

{% macro isaric_items() %}
    {{ return(['age', 'sex', 'comorbidities', 'respiratory_rate', 'spo2', 'gcs', 'urea', 'crp']) }}
{% endmacro %}

{% macro news2_columns() %}
    {{ return([
        'news2', 'news2_at', 'news2_oxygen_assumed', 'set_respiratory_rate', 'set_spo2',
        'set_on_oxygen', 'set_systolic_bp', 'set_heart_rate', 'set_alertness', 'set_temperature',
        'set_spo2_scale', 'set_diastolic_bp', 'set_oxygen_flow', 'respiratory_rate_points',
        'spo2_points', 'oxygen_points', 'systolic_bp_points', 'heart_rate_points',
        'alertness_points', 'temperature_points',
    ]) }}
{% endmacro %}

{% macro observation_columns() -%}
    patient_id, stay_number, code, concept, specimen, value, observed_at, available_at,
    superseded_at, is_reported, _file_id, _line, disposition, reason, failed_subject, failed_word,
    is_implied, claimed_admission_id
{%- endmacro %}

{# The columns that a reading keeps when it is revised, from which its new disposition is derived. #}
{% macro revisable_columns(rows) -%}
    {% for column in [
        'key_hash', 'patient_id', 'stay_number', 'code', 'concept', 'specimen', 'observed_at',
        'available_at', 'is_reported', 'is_borrowed', 'is_implied', 'is_cancelled', 'spans_stays',
        'lacks_its_stay', 'unused', 'problem', 'remark', 'failed_subject', 'failed_word', '_file_id', '_line',
        'claimed_admission_id',
    ] %}{{ rows }}.{{ column }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}

{# The versions that meet `condition`, and those of the rows in `readings` that have no other version. #}
{% macro observation_versions(readings, condition='true') -%}
    select {{ revisable_columns('contested') }}, merged_value as value, superseded_at, version_fate
    from {{ ref('stg_observation_versions') }} as contested
    where {{ condition }}

    union all

    select {{ revisable_columns(readings) }}, value, cast(null as timestamp) as superseded_at, null as version_fate
    from {{ readings }}
    where not exists (
        select 1 from {{ ref('stg_observation_versions') }} as contested
        where contested.key_hash = {{ readings }}.key_hash
    )
{%- endmacro %}

{% macro news2_concepts() %}
    {{ return([
        'respiratory_rate', 'spo2', 'systolic_bp', 'heart_rate', 'temperature', 'alertness', 'gcs',
        'oxygen_device', 'oxygen_flow', 'fio2',
    ]) }}
{% endmacro %}
