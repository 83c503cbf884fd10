models:
  - name: input_row_counts
    description: >
      The stored rows of each input table by fate, for a source that makes several of the
      contract's rows from one of its own. A row has the best fate of those made from it.
  - name: input_account
    description: What became of every row that was read, by the input's own tables.
    columns:
      - name: table_name
        description: A table of the input, or a type of FHIR resource.
      - name: disposition
        description: used, duplicate, superseded, not_needed or rejected.
      - name: reason
        description: Why the rows were not used, or a remark on rows that were.
      - name: row_count
        description: The number of rows. Over a table these add up to rows_in.
      - name: rows_in
        description: The table's rows read in all loads, and those found missing from a snapshot.
