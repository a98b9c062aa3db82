//! The baker, from source files to poses played by the runtime.

mod armatures;
mod binding;
mod bvh;
mod clip_names;
mod commands;
mod edits;
mod extensions;
mod fbx;
mod fbx_curves;
mod fbx_text;
mod feet;
mod figure;
mod frames;
mod mirroring;
mod neutral_poses;
mod pointers;
mod properties;
mod reading;
mod refusing;
mod retargeting;
mod retargeting_at_run_time;
mod sampling;
mod support;
mod text;
