models:
  - name: int_feed_spans
    description: One row per patient and feed, with its first and last entry. Kept between runs.

  - name: feed_profile
    description: One row per feed that a site can send.
    columns:
      - {name: feed, description: A concept or an input table.}
      - {name: first_at, description: Its first accepted entry (UTC); null if it has had none.}
      - {name: last_at, description: Its last accepted entry (UTC).}

  - name: run_profile
    description: One row, with the figures by which the last build was judged.
    columns:
      - {name: as_of, description: The as-of time (UTC).}
      - {name: last_movement_at, description: The newest admission or discharge (UTC).}
      - {name: usual_daily_movements, description: Their median daily number over 14 days.}
      - {name: admissions, description: The number of accepted admissions.}
      - {name: census, description: The number of inpatients.}
      - {name: unlisted_admissions, description: Admissions that may be open and have no id to be listed by.}
      - {name: quiet_stays, description: Open stays with no entry of any kind for 14 days.}
      - {name: second_open_stays, description: Inpatients' older open stays that are set aside.}
      - {name: longest_inpatient_since, description: The earliest admission of an inpatient (UTC).}
