models:
  - name: input_row_counts
    description: >-
      One row per owner, input table and fate, for a source that makes several of the contract's
      rows from one of its own. A row has the best fate of those made from it.

  - name: input_account
    description: One row per table of the input and fate, counting every row that was read.
    config: {contract: {enforced: true}}
    columns:
      - {name: table_name, data_type: varchar, description: "A table of the input, or a type of FHIR resource."}
      - {name: disposition, data_type: varchar, description: "used, duplicate, superseded, not_needed or rejected."}
      - {name: reason, data_type: varchar, description: "Why the rows were not used, or a remark on rows that were."}
      - {name: row_count, data_type: bigint, constraints: [type: not_null], description: The number of rows. Over a table these add up to rows_in.}
      - {name: rows_in, data_type: bigint, description: "The table's rows read in all loads, and those found missing from a snapshot."}
