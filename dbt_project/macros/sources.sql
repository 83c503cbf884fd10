{# What the sources share on their way to the input contract. #}

{% macro no_text() %}cast(null as varchar){% endmacro %}

{% macro text_literal(text) %}cast('{{ text | replace("'", "''") }}' as varchar){% endmacro %}

{# Every version of every row of a raw table, but for those of withdrawn loads. #}
{% macro stored(source_name, table) -%}
    {% set withdrawn = var('withdrawn_files', []) -%}
    (
        select * from {{ source(source_name, table) }}
        {%- if withdrawn %} where _file_id not in ({{ withdrawn | join(', ') }}){% endif %}
    )
{%- endmacro %}

{# The newest version of each row, to look things up in. `key` is a list of columns. #}
{% macro current_rows(source_name, table, key, may_be_absent=true) -%}
    (
        select * from {{ stored(source_name, table) }} as this
        where this._fault is null {{ 'and this._absent is null' if may_be_absent }} and not exists (
            select 1 from {{ stored(source_name, table) }} as newer
            where
                {% for column in key %}newer.{{ column }} = this.{{ column }} and {% endfor %}
                (newer._file_id, newer._line) > (this._file_id, this._line)
        )
    )
{%- endmacro %}

{# The last load that changed a table, for rows that may depend on any of it. #}
{% macro last_load_of(source_name, table) -%}
    (select max(changed._load_id) from {{ stored(source_name, table) }} as changed)
{%- endmacro %}

{#
    One of the contract's tables, from rows that have an identity of their own in `_row_key`.
    Staging lets a later version supersede one with the same contract key. A version whose key has
    since changed, or whose row is no longer wanted, is marked here. All versions take the newest
    load, so that whoever an earlier one belonged to is rebuilt too.
#}
{% macro with_replaced_versions(table, rows) -%}
    {% set key = '_file_id' if table == 'diagnoses' else var('contract')[table].key | join(', ') -%}
    select
        {{ contract_columns(table) | join(', ') }},
        case when _row_key != '' then max(_load_id) over same_row else _load_id end as _load_id,
        _file_id,
        _line,
        _fault,
        case
            when _fault is not null then null
            when _unused is not null then _unused
            when _row_key != '' and max(_file_id) over same_fact < max(_file_id) over same_row
                then 'replaced'
        end as _unused
    from {{ rows }}
    window
        same_row as (partition by _row_key, _fault),
        same_fact as (partition by _row_key, _fault, _unused is null, {{ key }})
{%- endmacro %}

{#
    A diagnosis that is recorded again, at a later visit say, has been known since the first time.
    `rows` has all the rows of `people`, a query, and their versions under anyone else.
#}
{% macro first_recordings(rows, people) -%}
    select
        {{ contract_columns('diagnoses') | join(', ') }}, _load_id, _file_id, _line, _fault,
        case
            when _unused is not null or _fault is not null then _unused
            when code is null then 'no_icd_code'
            when row_number() over (
                partition by patient_id, admission_id, code, _unused, _fault
                order by {{ read_time('recorded_at') }} nulls last, _file_id, _line
            ) > 1 then 'recorded_before'
        end as _unused
    from ({{ with_replaced_versions('diagnoses', rows) }}) as versions
    where {{ if_reading_changes('patient_id in (' ~ people ~ ')') }}
{%- endmacro %}

{# A look-up table's own bad lines, as rows of `table`, so that they are reported. #}
{% macro bad_lines_as(table, rows) -%}
    select '', {{ 'null, ' * (contract_columns(table) | length - 1) }} _load_id, _file_id, _line, _fault, null
    from {{ rows }} as looked_up
    where _fault is not null
{%- endmacro %}

{# A source's standard terms, with the site's own from input.terms. #}
{% macro terms_from(seed) -%}
    {% set own = var('terms', {}) -%}
    select meaning, lower(term) as term from {{ seed }}
    {% for meaning, terms in own.items() %}{% for term in terms %}
        union all select '{{ meaning }}', lower({{ text_literal(term) }})
    {% endfor %}{% endfor %}
{%- endmacro %}

{# Which of `meanings` any of the labels has. Bars separate the labels. #}
{% macro meaning_among(source_name, labels, meanings) -%}
    (
        select min(terms.meaning) from {{ ref(source_name ~ '_terms') }} as terms
        where terms.meaning in {{ quoted_list(meanings) }}
            and strpos('|' || lower({{ labels }}) || '|', '|' || terms.term || '|') > 0
    )
{%- endmacro %}

{% macro intervention_kinds() %}
    {{ return(['invasive_ventilation', 'renal_replacement', 'end_of_life_care', 'covid_vaccination']) }}
{% endmacro %}

{#
    Rows of medications from `rows`, which have `started_text` and `ended_text` for `given_at`. A
    drug that a model uses is shared out over its period, 12 hours at a time, for up to 90 days.
    Cardiovascular support lasts to the period's end.
#}
{% macro doses_over_periods(rows) -%}
    select
        admission_id, drug, unit, route, status, _row_key, _load_id, _file_id, _line, _fault, _unused,
        case
            when step = 0 then started_text
            when step = steps then ended_text
            else cast({{ try_timestamp('started_text') }} + step * interval '12' hour as varchar)
                || case when started_text like '%Z' then 'Z' else '' end
        end as given_at,
        case when steps > 1 then cast({{ try_number('dose') }} / steps as varchar) else dose end as dose
    from (
        {% set measured %}(
            select
                *,
                cast(case
                    when treatment is not null and _unused is null and seconds > 0
                        then least(ceil(seconds / 43200), 180)
                    else 0
                end as integer) as steps
            from (
                select
                    *,
                    {{ seconds_between(read_time('started_text'), read_time('ended_text')) }} as seconds,
                    case when ended_text is not null then (
                        select min(drugs.treatment) from {{ drug_words() }} as drugs
                        where {{ names_drug('drug', 'drugs') }}
                    ) end as treatment
                from {{ rows }}
            ) as timed
        ) as measured{% endset %}
        {{ with_steps(
            'measured.*', measured, 0, "case when treatment = 'steroid' then greatest(steps - 1, 0) else steps end"
        ) }}
    ) as stepped
{%- endmacro %}
