{{ mapped_table('medications') }}
