//! State machines, snapshots, saves and hot reload.

#[path = "states/machines.rs"]
mod machines;
#[path = "states/reload.rs"]
mod reload;
#[path = "states/rollback.rs"]
mod rollback;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Idle,
    Move,
    Attack,
    Stagger,
}
