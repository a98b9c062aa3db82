#!/usr/bin/env bash
# Builds the Bevy example of a page in a new project that depends on the last commit by git URL, and
# runs it with no display until its character has moved.
#
# usage: scripts/check-bevy.sh [PAGE]
#
# PAGE defaults to README.md. The project takes the Bevy features of bevy/ and our lock file.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

need git git
need cargo "Rust, with rustup"
need xvfb-run "xvfb and mesa-vulkan-drivers"
page=${1:-README.md}
commit=$(git -C "$root" rev-parse HEAD)
committed() { git -C "$root" show "$commit:$1"; }
export CARGO_PROFILE_DEV_DEBUG=false

quietly cargo new --vcs none "$work/game"
cd "$work/game"
committed Cargo.lock >"$work/game/Cargo.lock"
committed bevy/Cargo.toml | grep '^bevy = ' | tail -n 1 >>Cargo.toml
quietly cargo add bevy_animbake --git "file://$root" --rev "$commit"

committed "$page" | awk '
    /^```rust/ { inside = 1; block = ""; next }
    /^```/ && inside { inside = 0; if (block ~ /AnimbakePlugin/ && !found++) printf "%s", block }
    inside { block = block $0 "\n" }' >src/main.rs
grep -q '\.run()' src/main.rs || fail "$page has no whole program for Bevy"

# The one change to the program: it ends once a seen character's pose has changed for a while.
sed -i 's/\.run()/.add_systems(Last, end_when_it_moves).run()/' src/main.rs
cat >>src/main.rs <<'RUST'

fn end_when_it_moves(
    pose: Single<&Pose>,
    mut poses: Local<Vec<Vec<animbake::Matrix>>>,
    meshes: Query<&ViewVisibility, With<Mesh3d>>,
    mut exit: MessageWriter<AppExit>,
) {
    if meshes.iter().any(|mesh| mesh.get()) && !poses.contains(&pose.matrices().to_vec()) {
        poses.push(pose.matrices().to_vec());
    }
    if poses.len() == 10 {
        exit.write(AppExit::Success);
    }
}
RUST

# The humanoid stands in for the fox, with its clip's name spelt as the fox's is.
mkdir assets
committed fixtures/sources/humanoid.glb | LC_ALL=C sed 's/"walk"/"Walk"/' >assets/fox.glb
quietly cargo build
quietly xvfb-run --auto-servernum timeout 300 cargo run
if grep ERROR "$work/log" >&2; then fail "the program logged an error"; fi
pass "a new project runs the Bevy example of $page"
