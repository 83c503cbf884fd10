with mentions as (
    select
        careunit,
        _load_id,
        _file_id,
        _line,
        row_number() over (partition by careunit order by _file_id, _line) as place
    from {{ stored('mimic_iv', 'transfers') }} as transfers
    where careunit is not null
)

select
    careunit as ward,
    cast(null as varchar) as beds,
    cast(null as varchar) as hospital,
    _load_id,
    _file_id,
    _line,
    cast(null as varchar) as _fault,
    cast(null as varchar) as _unused
from mentions
where place = 1
