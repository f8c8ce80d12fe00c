#!/usr/bin/env bash
# Runs the demo study and writes its page. Usage: demo.sh BUILD
set -euo pipefail
build=$(cd "$1" && pwd)
engine=testbed

if ! checkup=$("$build/pqtoll" doctor --strict); then
    printf '%s\n\n' "$checkup" >&2
    echo "pqtoll: the real daemons cannot run here, so the demo uses the model: its figures are computed, not measured." >&2
    engine=model
fi
rm -f "$build"/demo.db*
"$build/pqtoll" run "$(dirname "$0")/../studies/demo.ini" --engine "$engine" --db "$build/demo.db" --html "$build/demo.html"
