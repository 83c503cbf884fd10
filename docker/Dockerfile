# Built from the repository's root. The targets are `wardcast` and `superset`.
ARG PYTHON=3.11.14

FROM python:${PYTHON}-trixie AS builder
# For a mirror of the package index, set both.
ARG PIP_INDEX_URL
ARG UV_DEFAULT_INDEX
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
# A mirror may have a certificate from the hospital's own authority.
COPY docker/additions /usr/local/share/ca-certificates/additions
RUN update-ca-certificates
ENV PIP_CERT=/etc/ssl/certs/ca-certificates.crt SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
COPY requirements.txt /source/
RUN pip install --no-cache-dir -c /source/requirements.txt uv

FROM builder AS wardcast-build
# Any of `sqlserver` and `trino`, with a comma between them.
ARG WARDCAST_EXTRAS
COPY . /source
RUN uv venv /opt/wardcast \
    && uv pip install --python /opt/wardcast -c /source/requirements.txt \
        "/source[deploy${WARDCAST_EXTRAS:+,$WARDCAST_EXTRAS}]"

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
# Microsoft's ODBC driver installs only if this is Y, which accepts its licence.
ARG ACCEPT_EULA
USER root
COPY docker/additions /tmp/additions
# PostgreSQL's client is for `wardcast backup` and `restore`, and must be as new as the server.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        postgresql-client-17 unixodbc $(find /tmp/additions -name '*.deb') \
    && find /tmp/additions -name '*.crt' -exec install -m 644 {} /usr/local/share/ca-certificates \; \
    && update-ca-certificates \
    && rm -rf /var/lib/apt/lists/* /tmp/additions
# Trino's client would otherwise trust only the authorities that come with it.
ENV REQUESTS_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt
USER 10001:10001
COPY --from=wardcast-build /opt/wardcast /opt/wardcast
# LightGBM needs OpenMP, which the slim image lacks.
COPY --from=builder /usr/lib/*-linux-gnu/libgomp.so.1 /usr/lib/
COPY --chown=10001:10001 docker/prepare.py /app/
ENV PATH=/opt/wardcast/bin:$PATH
WORKDIR /site
ENTRYPOINT ["wardcast"]
