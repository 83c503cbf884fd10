models:
  - name: rejected_rows
    description: One row per input row that is set aside.
    columns:
      - &table_name {name: table_name, description: The input table.}
      - {name: reason, description: Why the row is set aside.}
      - {name: file, description: "The file, within the input folder."}
      - {name: line, description: The line in that file.}
      - {name: code, description: "An observation's code."}
      - {name: subject, description: "What could not be read: `value`, or a subject of words.csv such as `unit`."}
      - {name: word, description: "The text that could not be read, up to 200 characters. Bars separate a coding's labels."}
      - {name: advice, description: What to do about it.}
      - &owner {name: owner, description: The patient or admission that the rows are rebuilt with.}

  - name: row_counts
    description: >-
      One row per owner, input table, disposition and reason. Together they count every stored row.
    columns:
      - *table_name
      - {name: disposition, description: "used, superseded, duplicate, not_needed or rejected."}
      - {name: reason, description: "Why the rows are not used, or a remark on rows that are."}
      - *owner
      - {name: row_count, description: The number of rows.}
