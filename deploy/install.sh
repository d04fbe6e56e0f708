#!/bin/sh
# sh deploy/install.sh APP FOLDER, in a built tree: fills FOLDER with what that app's image holds.
set -eu
node deploy/prune.js "$1" "$2"
cd "$2"
# Without --omit=optional, Prisma's client brings its whole command line along.
npm ci --workspace "apps/$1" --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund
