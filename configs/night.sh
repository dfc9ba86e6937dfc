#!/bin/sh
# One night: fetch, ingest, run, report. Usage: night.sh ROOT [OPTION OF FETCH]...
# ROOT is a folder or an s3:// URL. Other settings come from RNGC_* variables.
root=${1:?usage: night.sh ROOT}
shift

# On a signal, the running step is asked to stop and is waited for, so that it releases its lock.
# The shell acts on a signal only while it is in `wait`, so steps run in the background.
stop() {
    trap '' INT TERM
    kill -TERM "$!" 2>/dev/null
    wait
    exit 1
}
trap stop INT TERM

# A step that fails must not keep the next from using what is already there. Exit code 2 says that
# no retry will help, so any other failure goes before it.
result=0
step() {
    rngc "$@" &
    wait "$!"
    code=$?
    if [ "$code" -ne 0 ] && { [ "$result" -eq 0 ] || [ "$result" -eq 2 ]; }; then
        result=$code
    fi
}

step fetch bts latest --to "$root/raw" "$@"
step ingest "$root/raw" --lake "$root/lake"
step run "$root/lake" --out "$root/out"
step report "$root/out"
exit "$result"
