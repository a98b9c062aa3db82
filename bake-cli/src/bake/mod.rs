//! Edits, resamples, reduces and measures clips.
//!
//! A [`Plan`] holds the rig and one take for each clip: a source clip with its edits. Each take is
//! resampled to frames, reduced within its tolerance, and then measured against its source curves.

mod advice;
mod block;
mod changes;
mod contacts;
mod curves;
mod cut;
mod depfile;
mod edits;
mod figure;
mod foot;
mod ground_path;
mod heading;
mod lanes;
mod marks;
pub(crate) mod matching;
mod measure;
mod merge;
mod names;
mod origin;
mod output;
mod plan;
mod pose;
mod poser;
mod probe;
mod quantise;
mod rate;
mod reduce;
mod report;
mod resample;
mod retime;
mod rig;
mod root_motion;
mod seam;
mod select;
pub(crate) mod settings;
mod size;
mod sources;
mod springs;
mod stored;
mod survey;
mod take;
mod timeline;
mod travel;
mod units;
mod upright;
mod variants;
mod verify;

pub(crate) use curves::Sampler;
pub(crate) use depfile::depfile;
pub(crate) use measure::{FLOAT_TOLERANCE, Measure};
pub(crate) use names::list_clips;
pub(crate) use output::{check_not_an_input, remove_leftovers, replace_file, write_atomically};
pub(crate) use plan::{Baked, Plan};
pub(crate) use report::Report;
pub(crate) use settings::{ClipSettings, Settings};
pub(crate) use survey::Survey;
pub(crate) use units::{ClipTime, Factor, Length, Millimetres, Rate};
pub(crate) use verify::Worst;
