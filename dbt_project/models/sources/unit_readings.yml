models:
  - name: unit_readings
    description: >
      One row for each spelling in the input and each unit that it could be. `wardcast inspect`
      checks its guesses by it.
