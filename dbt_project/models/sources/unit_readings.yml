models:
  - name: unit_readings
    description: Each unit that a spelling in the input could be. `wardcast inspect` checks its guesses by it.
