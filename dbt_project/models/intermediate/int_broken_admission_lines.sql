{{ config(materialized='ephemeral') }}

-- A line that could not be split has no id to be corrected by, so it counts while it keeps coming.
with newest_files as (
    select max(file_id) as file_id from {{ source('raw', 'files') }}
    group by table_name
),

delivered as (
    select
        file_id,
        null as first_line,
        null as last_line
    from newest_files

    union all

    select
        repeats.of_file_id as file_id,
        repeats.first_line,
        repeats.last_line
    from {{ source('raw', 'repeats') }} as repeats
    inner join newest_files on repeats.file_id = newest_files.file_id
)

select distinct
    broken._file_id,
    broken._line
from {{ contract_table('admissions') }} as broken
inner join delivered
    on
        broken._file_id = delivered.file_id
        and coalesce(broken._line between delivered.first_line and delivered.last_line, true)
inner join {{ source('raw', 'files') }} as files on broken._file_id = files.file_id
where
    -- In other sources, most such lines are not admissions.
    {{ 'broken._fault is not null' if var('source_has_plain_rows') else 'false' }}
    -- A file's last line is passed over, since a report's footer has other columns too.
    and broken._line <= files.rows_read
