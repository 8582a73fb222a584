#!/usr/bin/env bash
# A reacting character in three.js, against its own mixer.
set -euo pipefail
scripts/web.sh --tests
node build/js-tests/character.bench.mjs
