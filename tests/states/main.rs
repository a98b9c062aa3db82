//! State machines, snapshots, saves and hot reload.

mod graph_reloads;
mod graphs;
mod machines;
mod meeting;
mod panics;
mod parameters;
mod rebakes;
mod recorder;
mod reload;
mod restores;
mod rollback;
mod triggers;
mod tuning;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Idle,
    Move,
    Attack,
    Stagger,
}
