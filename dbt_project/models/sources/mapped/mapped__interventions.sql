{{ mapped_table('interventions') }}
