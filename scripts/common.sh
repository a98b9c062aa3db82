# shellcheck shell=bash
# What the check scripts share: their folders, their messages and the choice of a toolchain.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Every build shares one folder, which outlives the run so that the next is quick.
mkdir -p "${CARGO_TARGET_DIR:=$root/target/checks}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR

pass() { echo "ok: $*"; }

fail() {
    echo "error: $*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 && return
    cat "$work/log" >&2
    fail "this failed: $*"
}

# need PROGRAM WHERE_TO_GET_IT
need() { command -v "$1" >/dev/null || fail "$1 is missing; install $2"; }

# Takes a rustup toolchain's name, or a folder that holds bin/cargo and bin/rustc.
use_toolchain() {
    if [[ -x $1/bin/cargo && -x $1/bin/rustc ]]; then
        PATH=$(cd "$1/bin" && pwd):$PATH
    elif [[ $1 == */* ]]; then
        fail "$1 holds no bin/cargo and bin/rustc; give a toolchain's folder or its rustup name"
    elif RUSTUP_AUTO_INSTALL=0 rustup which --toolchain "$1" rustc >/dev/null 2>&1; then
        export RUSTUP_TOOLCHAIN=$1
    else
        fail "Rust $1 is missing; run \`rustup toolchain install $1\`, or give a toolchain's folder"
    fi
}
