#!/bin/sh
# Runs DDL on the database, unless it already has a change stream called STREAM.
set -eu
schema=$(gcloud spanner databases ddl describe "$DATABASE" --project="$PROJECT" --instance="$INSTANCE")
if ! printf '%s\n' "$schema" | grep -qiE "^CREATE CHANGE STREAM [\`\"]?$STREAM([^A-Za-z0-9_]|\$)"; then
  gcloud spanner databases ddl update "$DATABASE" --project="$PROJECT" --instance="$INSTANCE" --ddl="$DDL"
fi
