# wardcast on one host. docs/deployment.md has the steps.
name: wardcast

x-confined: &confined
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging: &logging
    driver: local

x-wardcast: &wardcast
  <<: *confined
  build:
    context: ..
    dockerfile: docker/Dockerfile
    target: wardcast
    args: [PIP_INDEX_URL, UV_DEFAULT_INDEX, WARDCAST_EXTRAS, ACCEPT_EULA]
  working_dir: /site
  networks: [job]
  group_add: ["${WARDCAST_INPUT_GROUP:?run docker/new-env.sh}"]
  volumes:
    - type: bind
      source: ${WARDCAST_SITE_FOLDER:?run docker/new-env.sh}
      target: /site
    - type: bind
      source: ${WARDCAST_INPUT_FOLDER:?run docker/new-env.sh}
      target: /input
      read_only: true
    - dashboards:/dashboards
    # Shared, since the web server stops a run through a socket that the daemon keeps here.
    - scratch:/tmp

x-dagster: &dagster
  DAGSTER_HOME: /site/state/dagster
  WARDCAST_DAGSTER_URL: postgresql://dagster@postgres:5432/dagster
  WARDCAST_DAGSTER_PASSWORD: ${WARDCAST_DAGSTER_PASSWORD:?run docker/new-env.sh}

services:
  postgres:
    image: postgres:17.10-bookworm
    restart: unless-stopped
    logging: *logging
    security_opt: ["no-new-privileges:true"]
    shm_size: 1gb
    stop_grace_period: 1m
    # A failed statement, and an error's details, can quote a patient's row.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_DB: wardcast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/new-env.sh}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --auth-host=scram-sha-256 --data-checksums
    networks: [job, dashboards]
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, which the image's first start keeps closed until it has made the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, postgres]
      interval: 10s
      start_period: 1m

  # The only wardcast container that has the administrator's password. It ends in a few seconds.
  prepare:
    <<: *wardcast
    restart: "no"
    entrypoint: [python, /app/prepare.py, /site, /input, /dashboards/wardcast.zip]
    environment:
      POSTGRES_ADDRESS: postgres:5432
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      WARDCAST_WAREHOUSE_PASSWORD: ${WARDCAST_WAREHOUSE_PASSWORD:?run docker/new-env.sh}
      WARDCAST_DASHBOARDS_PASSWORD: ${WARDCAST_DASHBOARDS_PASSWORD:?run docker/new-env.sh}
      WARDCAST_DAGSTER_PASSWORD: ${WARDCAST_DAGSTER_PASSWORD:?}
      SUPERSET_METADATA_PASSWORD: ${SUPERSET_METADATA_PASSWORD:?run docker/new-env.sh}
    depends_on:
      postgres: {condition: service_healthy}

  daemon:
    <<: *wardcast
    entrypoint: [wardcast]
    command: [serve, --only, daemon]
    stop_grace_period: 1m
    environment:
      <<: *dagster
      WARDCAST_WAREHOUSE_PASSWORD: ${WARDCAST_WAREHOUSE_PASSWORD:?}
      WARDCAST_SOURCE_PASSWORD: ${WARDCAST_SOURCE_PASSWORD:-}
      WARDCAST_SMTP_PASSWORD: ${WARDCAST_SMTP_PASSWORD:-}
      WARDCAST_WEBHOOK_URL: ${WARDCAST_WEBHOOK_URL:-}
      WARDCAST_WEBHOOK_TOKEN: ${WARDCAST_WEBHOOK_TOKEN:-}
    depends_on:
      prepare: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, env, DAGSTER_DAEMON_HEARTBEAT_TOLERANCE=300, dagster-daemon, liveness-check]
      interval: 1m
      timeout: 30s
      start_period: 5m

  webserver:
    <<: *wardcast
    entrypoint: [wardcast]
    command: [serve, --only, webserver, --host, 0.0.0.0, --port, "3000"]
    environment: *dagster
    ports: ["127.0.0.1:${DAGSTER_PORT:-3000}:3000"]
    depends_on:
      daemon: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:3000/server_info")
      interval: 30s
      start_period: 3m

  superset:
    <<: *confined
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: superset
      args: [PIP_INDEX_URL, UV_DEFAULT_INDEX]
    command:
      - sh
      - -c
      - >-
        python -m wardcast_superset && exec gunicorn --bind 0.0.0.0:8088 --threads 4
        --timeout 600 --no-control-socket 'wardcast_superset:application()'
    environment:
      PYTHONPATH: /app/superset
      SUPERSET_CONFIG_PATH: /app/superset/superset_config.py
      SUPERSET_HOME: /tmp/superset
      SUPERSET_SECRET_KEY: ${SUPERSET_SECRET_KEY:?run docker/new-env.sh}
      SUPERSET_METADATA_URL: postgresql+psycopg2://superset:${SUPERSET_METADATA_PASSWORD:?}@postgres:5432/superset
      WARDCAST_DASHBOARDS_FILE: /dashboards/wardcast.zip
      WARDCAST_DASHBOARDS_PASSWORD: ${WARDCAST_DASHBOARDS_PASSWORD:?}
      WARDCAST_SUPERSET_PASSWORD: ${WARDCAST_SUPERSET_PASSWORD:?run docker/new-env.sh}
    # Apart from Dagster's UI, which has no sign-in.
    networks: [dashboards]
    ports: ["127.0.0.1:${SUPERSET_PORT:-8088}:8088"]
    tmpfs: [/tmp]
    volumes: ["dashboards:/dashboards:ro"]
    depends_on:
      prepare: {condition: service_completed_successfully}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8088/health")
      interval: 30s
      start_period: 10m

networks:
  job:
  dashboards:

volumes:
  postgres:
  dashboards:
  scratch:
