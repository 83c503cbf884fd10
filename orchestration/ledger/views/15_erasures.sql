select
    erasure_id,
    made_at,
    made_by,
    erased_at,
    patients,
    admissions,
    input_rows,
    derived_rows
from {ledger}.erasures
