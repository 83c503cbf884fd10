{{ mapped_table('diagnoses') }}
