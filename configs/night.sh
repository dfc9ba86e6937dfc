#!/bin/sh
# One night: fetch, ingest, run, report. Usage: night.sh ROOT [OPTION OF FETCH]...
# ROOT is a folder or an s3:// URL. Other settings come from RNGC_* variables.
root=${1:?usage: night.sh ROOT}
shift

# A step that fails must not keep the next from using what is already there.
worst=0
step() {
    rngc "$@"
    code=$?
    [ "$code" -le "$worst" ] || worst=$code
}

step fetch bts latest --to "$root/raw" "$@"
step ingest "$root/raw" --lake "$root/lake"
step run "$root/lake" --out "$root/out"
step report "$root/out"
exit "$worst"
