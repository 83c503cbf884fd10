models:
  - name: place_spells
    description: >-
      One row per admission and ward that it reached, with an empty ward for the time before the
      first. Together they cover the stay, in hours counted from 1970.
  - name: patient_profile
    description: >-
      One row per admission, feed and hour in which something arrived, once `copies` is summed.
      `level` is a thousand times the mean logarithm of the values, and `weight` the hours since the
      admission's last entry, up to 24. Only the feed `vital_signs` and transfers name a ward.
      `vital_sign_times` and `sampling_times` go by the hour of measurement, not of arrival.
  - name: hourly_profile
    description: >-
      One row per run, feed, hospital, ward and hour, adding up what that run changed in
      `patient_profile`. The checks read its last six weeks.
