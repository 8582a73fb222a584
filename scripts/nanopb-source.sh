#!/usr/bin/env bash
# Prints the folder of nanopb's sources, which builds for other targets need. The first run fetches the system's
# source package into build/, through package lists of its own, so the system's are left as they are.
set -euo pipefail
folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/nanopb

fetch() {
    local work=$folder/apt
    mkdir -p "$work/lists/partial" "$work/parts"
    # The sources are in the archive that has the package: "nanopb | VERSION | URI SUITE/COMPONENT ARCH Packages".
    apt-cache madison nanopb | sed -nE 's,.*\| *(\S+) (\S+)/(\S+) \S+ Packages$,deb-src \1 \2 \3,p' |
        head -n 1 >"$work/sources.list"
    if [[ ! -s $work/sources.list ]]; then
        echo "apt knows no package nanopb. Run apt-get update; on Ubuntu, enable universe first."
        exit 1
    fi
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$work" && "${apt[@]}" source --download-only nanopb)
    tar -xf "$work"/nanopb_*.orig.tar.* -C "$folder" --strip-components=1
    rm -rf "$work"
}

[[ -f $folder/pb_decode.c ]] || fetch >&2
echo "$folder"
