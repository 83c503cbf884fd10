#!/bin/sh
# Writes the variables that compose.yaml needs, with new random secrets, to a private file.
set -eu

fail() {
    echo "Error: $1" >&2
    exit 2
}

[ $# = 3 ] || fail "give three paths: new-env.sh FILE SITE_FOLDER INPUT_FOLDER"
[ ! -e "$1" ] || fail "$1 exists, and its secrets may be in use. Edit it, or name a new file."
for folder in "$2" "$3"; do
    [ -d "$folder" ] || fail "$folder is not a folder. Make it first."
done
site=$(realpath "$2")
input=$(realpath "$3")
case "$site$input" in *\'*) fail "a folder's path has a ' in it. Rename the folder." ;; esac

umask 077
{
    printf "WARDCAST_SITE_FOLDER='%s'\nWARDCAST_INPUT_FOLDER='%s'\n" "$site" "$input"
    echo "WARDCAST_INPUT_GROUP=$(stat -c %g "$input")"
    for name in POSTGRES_PASSWORD SUPERSET_METADATA_PASSWORD SUPERSET_SECRET_KEY \
        WARDCAST_DAGSTER_PASSWORD WARDCAST_DASHBOARDS_PASSWORD WARDCAST_SUPERSET_PASSWORD \
        WARDCAST_WAREHOUSE_PASSWORD; do
        secret=$(od -An -vN24 -tx1 /dev/urandom)
        echo "$name=$(echo "$secret" | tr -d ' \n')"
    done
    echo "# For an input database and for alerts. Put each value in single quotes."
    printf "%s=''\n" WARDCAST_SOURCE_PASSWORD WARDCAST_SMTP_PASSWORD \
        WARDCAST_WEBHOOK_URL WARDCAST_WEBHOOK_TOKEN
} >"$1"
echo "Wrote $1. Keep a copy somewhere safe."
