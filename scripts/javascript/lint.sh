#!/usr/bin/env bash
# Runs ESLint and TypeScript's checker over the report page's scripts. The tools go into .deps/.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=.deps/javascript

command -v npm >/dev/null || scripts/packages.sh npm
mkdir -p $tools
cp scripts/javascript/{package.json,package-lock.json,eslint.config.mjs,tsconfig.json} $tools
if ! cmp -s $tools/package-lock.json $tools/.installed; then
    npm ci --prefix $tools --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null
    cp $tools/package-lock.json $tools/.installed
fi
$tools/node_modules/.bin/eslint --config $tools/eslint.config.mjs --max-warnings 0 data/report
$tools/node_modules/.bin/tsc --project $tools
