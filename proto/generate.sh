#!/usr/bin/env bash
# Writes the Go code for weft.thrift. With --check, fails if the committed code differs instead.
set -euo pipefail
cd "$(dirname "$0")"

want=0.17.0
if [ "$(thrift --version 2>/dev/null)" != "Thrift version $want" ]; then
  echo "proto: needs Thrift compiler $want (Debian 12: apt-get install thrift-compiler)" >&2
  if [ "${1:-}" = --check ] && [ "${CI:-}" != true ]; then
    echo "proto: check skipped" >&2
    exit 0
  fi
  exit 1
fi

out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
thrift --gen go:skip_remote -out "$out" weft.thrift
gofmt "$out/proto/weft.go" >"$out/weft.gen.go"
if [ "${1:-}" != --check ]; then
  cp "$out/weft.gen.go" .
elif ! diff -q "$out/weft.gen.go" weft.gen.go >/dev/null; then
  echo "proto: weft.gen.go does not match weft.thrift; run make proto" >&2
  exit 1
fi
