#!/usr/bin/env bash
# Shows that aarch64 bakes the same bytes as this machine, and that aarch64 and wasm32 compute the
# same poses at every SIMD level. It runs on Linux.
#
# usage: scripts/check-targets.sh [TOOLCHAIN]
#
# TOOLCHAIN is a rustup name, or a folder that holds bin/cargo. It defaults to the one in use.
# AARCH64_GCC, AARCH64_QEMU and QEMU_LD_PREFIX replace Debian's names and its aarch64 libraries.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

arm=aarch64-unknown-linux-gnu
wasm=wasm32-unknown-unknown
gcc=${AARCH64_GCC:-aarch64-linux-gnu-gcc}
qemu=${AARCH64_QEMU:-qemu-aarch64}
export QEMU_LD_PREFIX=${QEMU_LD_PREFIX:-/usr/aarch64-linux-gnu}
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$gcc

[[ -z ${1:-} ]] || use_toolchain "$1"
need cargo "Rust, with rustup"
need "$gcc" "Debian's gcc-aarch64-linux-gnu, or set AARCH64_GCC"
need "$qemu" "Debian's qemu-user, or set AARCH64_QEMU"
need node "Node.js"
[[ -e $QEMU_LD_PREFIX/lib/ld-linux-aarch64.so.1 ]] ||
    fail "$QEMU_LD_PREFIX has no aarch64 libraries; install Debian's libc6-dev-arm64-cross, or set QEMU_LD_PREFIX"
for target in $arm $wasm; do
    [[ -d $(rustc --print target-libdir --target "$target") ]] ||
        fail "Rust's $target target is missing; run \`rustup target add $target\` for this toolchain"
done
host=$(rustc --print host-tuple)
echo "$(rustc --version) on $host"
cd "$root"

# Prints the command line's path. Parsers and the like are left unoptimised, to build sooner.
build_command_line() {
    quietly cargo build --release --locked -p animbake-cli --target "$1" \
        --config 'profile.release.package."*".opt-level=0' \
        --config 'profile.release.package.libm.opt-level=3'
    echo "$CARGO_TARGET_DIR/$1/release/animbake"
}

# Prints the path of the program that hashes poses, less any extension.
build_hasher() {
    quietly cargo build --release -p animbake-portable --target "$1"
    echo "$CARGO_TARGET_DIR/$1/release/animbake-portable"
}

# bake_fixtures FOLDER COMMAND...
bake_fixtures() {
    local folder=$work/$1
    shift
    mkdir "$folder"
    cp -R fixtures/sources fixtures/animbake.toml "$folder/"
    quietly "$@" build "$folder/animbake.toml"
}

# The hasher prints a line for each SIMD level: the level's name, then each scene's hash.
# check_hashes PLATFORM LEVEL_THAT_MUST_BE_THERE COMMAND...
check_hashes() {
    local platform=$1 wanted=$2 lines level hashes
    shift 2
    lines=$("$@")
    grep -q "^$wanted " <<<"$lines" || fail "$platform did not run at the $wanted level"
    while read -r level hashes; do
        [[ $hashes == "${expected:=$hashes}" ]] ||
            fail "$platform, $level, computes other poses:"$'\n'"  $hashes"$'\n'"  and not $expected"
        pass "$platform, $level: the same poses"
    done <<<"$lines"
}

expected=
hasher=$(build_hasher "$host")
check_hashes "$host" scalar "$hasher"
tr ' ' '\n' <<<"$expected" | sed 's/^/    /'
hasher=$(build_hasher $arm)
check_hashes $arm neon "$qemu" "$hasher"
hasher=$(RUSTFLAGS=-Ctarget-feature=-simd128 build_hasher $wasm)
check_hashes "$wasm without simd128" scalar node tests/portable/run.mjs "$hasher.wasm"
hasher=$(RUSTFLAGS=-Ctarget-feature=+simd128 build_hasher $wasm)
check_hashes "$wasm with simd128" simd128 node tests/portable/run.mjs "$hasher.wasm"

animbake=$(build_command_line "$host")
bake_fixtures host "$animbake"
animbake=$(build_command_line $arm)
bake_fixtures arm "$qemu" "$animbake"
for blob in "$work"/host/baked/*.animblob; do
    name=${blob##*/}
    cmp "$blob" "$work/arm/baked/$name" || fail "$arm bakes another $name"
    pass "$arm bakes the same $name ($(wc -c <"$blob") bytes)"
done
