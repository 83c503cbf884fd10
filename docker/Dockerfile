# Built from the repository's root. The targets are `wardcast` and `superset`.
ARG PYTHON=3.11.14

FROM python:${PYTHON}-trixie AS builder
# For a mirror of the package index, set both.
ARG PIP_INDEX_URL
ARG UV_DEFAULT_INDEX
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
COPY requirements.txt /source/
RUN pip install --no-cache-dir -c /source/requirements.txt uv

FROM builder AS wardcast-build
COPY . /source
RUN uv venv /opt/wardcast \
    && uv pip install --python /opt/wardcast -c /source/requirements.txt '/source[deploy]'

FROM builder AS superset-build
COPY docker/superset/requirements.txt /source/superset.txt
RUN uv venv /opt/superset \
    && uv pip install --python /opt/superset --no-deps -r /source/superset.txt

FROM python:${PYTHON}-slim-trixie AS base
# A new volume takes the owner of the folder that it is mounted on.
RUN groupadd --gid 10001 wardcast \
    && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /tmp wardcast \
    && install -d -o 10001 -g 10001 -m 700 /site /dashboards
ENV PYTHONUNBUFFERED=1
USER 10001:10001

FROM base AS superset
COPY --from=superset-build /opt/superset /opt/superset
COPY --chown=10001:10001 docker/superset/*.py /app/superset/
ENV PATH=/opt/superset/bin:$PATH
WORKDIR /tmp

FROM base AS wardcast
# For `wardcast backup` and `restore`. It must be as new as the server.
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001
COPY --from=wardcast-build /opt/wardcast /opt/wardcast
COPY --chown=10001:10001 docker/prepare.py /app/
ENV PATH=/opt/wardcast/bin:$PATH
WORKDIR /site
ENTRYPOINT ["wardcast"]
