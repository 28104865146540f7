#!/usr/bin/env bash
# install.sh PREFIX [BIN]: installs a release under PREFIX, from the checkout's
# root. BIN holds the commands to install, if they are not those in bin/.
set -euo pipefail
prefix=$1 commands=${2:-bin}
[[ $prefix != \~/* ]] || prefix=$HOME/${prefix:2} # zsh leaves the ~ of PREFIX=~/.local alone
share=$prefix/share
if [[ $prefix == *[[:space:]]* ]]; then
  echo "install: Make could not run the recipes from \"$prefix\": choose a PREFIX without spaces" >&2
  exit 2
fi

mkdir -p "$prefix/bin" "$share/jsieve" "$share/doc/jsieve"
install -m 755 "$commands"/j* "$prefix/bin"
cp -R scripts/*.mk scripts/*.yaml scripts/presets scripts/samples "$share/jsieve"
cp -R README.md CHANGELOG.md docs "$share/doc/jsieve"
go run ./scripts/manual bin "$share"

# The notices of Go, of every module that a command links, and of our generated tables.
{
  {
    echo "Go $(go env GOROOT)"
    go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u
  } | while read -r module directory; do
    for notice in "$directory"/{LICEN[SC]E,COPYING,NOTICE}*; do
      [ ! -f "$notice" ] || { printf '\n==== %s\n\n' "$module"; cat "$notice"; }
    done
  done
  for notice in $(find internal -name NOTICE | sort); do
    printf '\n==== jsieve/%s\n\n' "${notice%/*}"
    cat "$notice"
  done
} >"$share/doc/jsieve/THIRD_PARTY_NOTICES"
