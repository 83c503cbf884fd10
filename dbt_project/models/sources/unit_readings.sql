select distinct
    codes.unit as written,
    spellings.unit
from {{ ref('stg_observation_codes') }} as codes
inner join {{ unit_spellings() }} as spellings
    on {{ unit_key('codes.unit') }} = spellings.spelling
