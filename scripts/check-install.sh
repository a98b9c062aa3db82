#!/usr/bin/env bash
# Installs and uses the last commit as a user would, outside the checkout.
#
# usage: scripts/check-install.sh [TOOLCHAIN]
#
# TOOLCHAIN is the oldest Rust that the runtime supports: a rustup name, or a folder that holds
# bin/cargo. It defaults to `rust-version` in Cargo.toml. All else uses the default toolchain.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

need git git
need cargo "Rust, with rustup"
setting() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" "$root/Cargo.toml" | head -n 1; }
version=$(setting version)
minimum=$(setting rust-version)
oldest=${1:-$minimum}
[[ -d $oldest ]] && oldest=$(cd "$oldest" && pwd)
oldest_rustc=$(use_toolchain "$oldest" && rustc --version)
[[ $oldest_rustc == "rustc $minimum"* ]] || fail "$oldest is $oldest_rustc; give Rust $minimum"

# One quick profile for every build, so that they share their dependencies.
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false

url=file://$root
commit=$(git -C "$root" rev-parse HEAD)
git -C "$root" diff --quiet HEAD || echo "note: uncommitted changes are not checked" >&2
mkdir "$work/source"
git -C "$root" archive "$commit" | tar -xf - -C "$work/source"
cd "$work"

check_packages() {
    local crate file key
    # Cargo takes a packaged version to be unchanging, and would reuse an earlier run's runtime.
    quietly cargo clean --manifest-path source/Cargo.toml -p animbake -p animbake-cli
    quietly cargo package --manifest-path source/Cargo.toml --locked -p animbake -p animbake-cli
    for crate in animbake animbake-cli; do
        tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
        for file in README.md LICENSE-MIT LICENSE-APACHE; do
            cmp -s "source/$file" "$crate-$version/$file" || fail "$crate's package lacks $file"
        done
        for key in description license readme keywords categories rust-version \
            '\[package.metadata.docs.rs\]'; do
            grep -q "^$key" "$crate-$version/Cargo.toml" || fail "$crate's manifest lacks $key"
        done
        pass "$crate $version packages, with its metadata, README and licences"
    done
}

# check_command_line ORIGIN CARGO_INSTALL_ARGUMENTS...
check_command_line() {
    local origin=$1 animbake=$work/$1/bin/animbake
    shift
    quietly cargo install --debug --root "$origin" "$@"
    cp source/fixtures/sources/humanoid.glb "$origin/"
    quietly "$animbake" bake "$origin/humanoid.glb" -o "$origin/humanoid.animblob"
    quietly "$animbake" play "$origin/humanoid.animblob" --clip walk --entities 10 --frames 5 --json
    grep -q '"hash"' "$work/log" || fail "play reported no pose hash: $(cat "$work/log")"
    pass "the command line, installed from its $origin, bakes and plays"
}

# Makes a project that depends on the runtime by git URL, and enters it.
# new_project NAME CARGO_ADD_ARGUMENTS...
new_project() {
    quietly cargo new --vcs none "$work/$1"
    cd "$work/$1"
    shift
    quietly cargo add animbake --git "$url" --rev "$commit" "$@"
}

# Fails if the project here depends on any of these crates.
check_free_of() {
    local tree crate
    tree=$(cargo tree --quiet --edges normal,build --prefix none)
    grep -q '^animbake v' <<<"$tree" || fail "cargo tree does not list the runtime"
    for crate; do
        if grep -q "^$crate v" <<<"$tree"; then fail "the runtime pulls in $crate"; fi
    done
}

check_readme_example() (
    new_project readme-example
    awk '/^```/ { if (inside) exit; inside = /^```rust/; next } inside' \
        ../source/README.md >src/main.rs
    grep -q 'fn main' src/main.rs || fail "README.md's first Rust block is not a whole program"
    cp -R ../source/fixtures .
    quietly cargo run
    pass "a new project runs the README's example"
)

check_conversions() (
    new_project conversions --features glam034
    quietly cargo add glam@0.34 mint
    cp ../source/scripts/conversions.rs src/main.rs
    quietly cargo run
    pass "transforms and matrices convert to glam's and mint's types"
)

check_features() (
    new_project every-feature --features serde
    check_free_of gltf clap
    pass "the runtime pulls in neither gltf nor clap"

    new_project no-features --no-default-features
    check_free_of hecs rayon
    quietly cargo build
    pass "the runtime builds without hecs and rayon"

    use_toolchain "$oldest"
    quietly cargo build
    cd ../every-feature
    quietly cargo build
    pass "the runtime builds on $oldest_rustc, with and without its features"
)

check_packages
# Until the runtime is published, its own package stands in for the registry's.
check_command_line package --path "animbake-cli-$version" \
    --config "patch.crates-io.animbake.path='$work/animbake-$version'"
check_command_line repository --git "$url" --rev "$commit" --locked animbake-cli
check_readme_example
check_conversions
check_features
