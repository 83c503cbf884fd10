{{ mapped_table('patients') }}
