{{ mapped_table('observations') }}
