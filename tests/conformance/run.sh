#!/usr/bin/env bash
# Installs what the conformance run needs into DIR, if it is not there, and starts the run.
#
#   tests/conformance/run.sh DIR MINDCAIRN
set -euo pipefail

readonly OLDEST_NODE=22
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
dir=$(cd "$1" && pwd)
export PATH=$dir/node/bin:$PATH

if ! node -e "process.exit(+(parseInt(process.versions.node) < $OLDEST_NODE))" 2>/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "Install Node $OLDEST_NODE or later, or micromamba to have it fetched." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$dir/node" --override-channels --channel conda-forge \
    nodejs=24
  hash -r
fi

if ! cmp -s "$here/package.json" "$dir/installed.json"; then
  cp "$here/package.json" "$dir"
  (cd "$dir" && npm install --no-package-lock --no-audit --no-fund --no-update-notifier \
    --ignore-scripts --loglevel=error)
  cp "$here/package.json" "$dir/installed.json"
fi

# Node looks for packages beside the script that imports them.
cp "$here"/*.mjs "$dir"
exec node "$dir/main.mjs" "$2"
