//! The asset pipeline through its command line: manifests, builds, the gate and its pictures.

mod blender;
mod build;
mod check;
mod diff;
mod first_manifest;
mod graph_files;
mod graph_runs;
mod init;
mod make;
mod manifest;
mod preview;
mod preview_meshes;
mod project;
mod watch;
