models:
  - name: stg_specimens
    description: One row per specimen seen, as blood, arterial, venous, capillary, other, or null if unknown.

  - name: stg_entry_text
    description: One row per entry of a known code, with its value in lower case and the code's replacements made.

  - name: stg_entry_numbers
    description: One row per entry that is a number, converted to its concept's unit.

  - name: stg_entry_levels
    description: One row per entry that may name a level or a grade, with its number if it does.

  - name: stg_entry_gcs
    description: One row per Glasgow Coma Scale that is written as more than a number.

  - name: stg_entry_oxygen
    description: One row per device, flow and FiO2 that an entry in words states.

  - name: stg_gcs_totals
    description: One row per Glasgow Coma Scale that is charted as parts, and period in which they stand together.
