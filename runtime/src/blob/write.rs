//! Writes blobs, for `animbake-cli` and for retargeting. It is outside the compatibility promise.

use rkyv::api::high::HighSerializer;
use rkyv::rancor::Failure;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;

use super::container::{self, Tag};
use super::graph::Graph;
use super::layout;
pub use super::matching::Database;
#[cfg(feature = "writer")]
pub use super::matching::{Pairs, Span};
use super::schema::{self, kind, width};
#[cfg(feature = "writer")]
pub use super::schema::{
    Collider, Mark, Morphs, NO_PARENT, NamedTrack, Node, Skin, SpringBone, SpringChain,
};
pub use super::schema::{Gait, Marks, Report, Rig, Springs, Steps, Travel};
use crate::error::Error;
#[cfg(feature = "writer")]
pub use crate::names::{nearest, without_namespace};
use crate::time::Time;

/// One clip, ready to store.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    /// Unique in the blob.
    pub name: String,
    /// Where the last frame stands.
    pub duration: Time,
    /// From one frame to the next. The last interval may be shorter, or a rounding longer.
    pub interval: Time,
    /// One at least. A clip of one frame has no moving channel.
    pub frames: u32,
    /// Whether it loops unless told otherwise.
    pub looping: bool,
    /// Whether its values are deltas.
    pub additive: bool,
    /// Translation, rotation and scale for each node, then one for each of the rig's floats.
    pub tracks: Vec<Track>,
    /// Events and sync markers.
    pub marks: Marks,
    /// Root motion.
    pub travel: Travel,
    /// Tolerance and measured error.
    pub report: Report,
    /// Its ground speed, if it was made in place.
    pub gait: Gait,
}

/// How a clip holds one track.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Track {
    /// Not animated: on a layer, what is below shows through.
    #[default]
    Absent,
    /// Held at the rest value or, in an additive clip, at no change.
    Neutral,
    /// One channel a component.
    Channels(Vec<Channel>),
    /// Jumps at exact times.
    Stepped(Steps),
}

/// One component of a track.
#[derive(Clone, Debug, PartialEq)]
pub enum Channel {
    /// The same at every frame.
    Constant(f32),
    /// A frame's value is `level as f32 * step + base`.
    Packed {
        /// The value of level 0.
        base: f32,
        /// From one level to the next.
        step: f32,
        /// One a frame, under 2^24. The highest sets the channel's width.
        levels: Vec<u32>,
    },
    /// One value a frame, unquantised.
    Raw(Vec<f32>),
}

impl Channel {
    fn width(&self) -> u8 {
        match self {
            Self::Constant(_) => width::CONSTANT,
            Self::Packed { levels, .. } => {
                (levels.iter().fold(1, |all, level| all | level).ilog2() + 1) as u8
            }
            Self::Raw(_) => width::RAW,
        }
    }
}

/// The blob of `rig` and `clips`. Loading it is what checks them.
pub fn blob(rig: &Rig, clips: &[Clip]) -> Result<Vec<u8>, Error> {
    blob_with(rig, clips, &Extras::default())
}

/// What a blob may hold besides a rig and clips.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Spring bones.
    pub springs: Springs,
    /// Machines.
    pub graphs: Vec<Graph>,
    /// What their states match motion from.
    pub databases: Vec<Database>,
}

/// The same, with those.
pub fn blob_with(rig: &Rig, clips: &[Clip], extras: &Extras) -> Result<Vec<u8>, Error> {
    let Extras { springs, graphs, databases } = extras;
    let too_long = || Error::Invalid("the blob would pass 2 GiB; bake fewer clips into it".into());
    let mut sections = vec![
        (Tag::RIG, archive(rig)),
        (Tag::CLIPS, archive(&clips.iter().map(encode).collect::<Vec<_>>())),
    ];
    sections.extend(per_clip(Tag::MARKS, clips, |clip| &clip.marks));
    sections.extend(per_clip(Tag::TRAVELS, clips, |clip| &clip.travel));
    sections.extend(per_clip(Tag::REPORTS, clips, |clip| &clip.report));
    sections.extend(per_clip(Tag::GAITS, clips, |clip| &clip.gait));
    sections.extend((!springs.chains.is_empty()).then(|| (Tag::SPRINGS, archive(springs))));
    sections.extend((!graphs.is_empty()).then(|| (Tag::GRAPHS, archive(graphs))));
    sections.extend((!databases.is_empty()).then(|| (Tag::DATABASES, archive(databases))));
    let sections: Option<Vec<_>> = sections.into_iter().map(|(tag, s)| Some((tag, s?))).collect();
    container::assemble(&sections.ok_or_else(too_long)?).ok_or_else(too_long)
}

/// A blob with the rig of `blob`, and with the poses alone of some of its clips.
pub(crate) fn excerpt(blob: &super::Blob, clips: &[usize]) -> Vec<u8> {
    let sections = blob.sections();
    let clips = clips.iter().map(|&index| schema::Clip {
        rows: sections.rows[index].iter().map(|word| word.to_native()).collect(),
        ..super::owned(&sections.clips[index])
    });
    // It is no longer than `blob`, which fits.
    let parts = [(Tag::RIG, archive(&sections.rig)), (Tag::CLIPS, archive(&Vec::from_iter(clips)))];
    container::assemble(&parts.map(|(tag, part)| (tag, part.unwrap_or_default())))
        .unwrap_or_default()
}

pub(crate) trait Section:
    for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>>
{
}
impl<T> Section for T where
    T: for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>>
{
}

pub(crate) fn archive(section: &impl Section) -> Option<AlignedVec> {
    rkyv::to_bytes::<Failure>(section).ok()
}

/// A section of one entry a clip, unless no clip has anything to put in it.
fn per_clip<T: Section + Clone + Default + PartialEq>(
    tag: Tag,
    clips: &[Clip],
    entry: fn(&Clip) -> &T,
) -> Option<(Tag, Option<AlignedVec>)> {
    let entries: Vec<T> = clips.iter().map(entry).cloned().collect();
    entries.iter().any(|entry| *entry != T::default()).then(|| (tag, archive(&entries)))
}

fn encode(clip: &Clip) -> schema::Clip {
    let mut stored = schema::Clip {
        name: clip.name.clone(),
        duration: clip.duration.ticks(),
        interval: clip.interval.ticks(),
        frames: clip.frames,
        looping: clip.looping,
        additive: clip.additive,
        ..Default::default()
    };
    let mut channels = Vec::new();
    for track in &clip.tracks {
        stored.kinds.push(match track {
            Track::Absent => kind::ABSENT,
            Track::Neutral => kind::NEUTRAL,
            Track::Channels(components) => {
                channels.extend(components);
                kind::CHANNELS
            }
            Track::Stepped(steps) => {
                stored.steps.push(steps.clone());
                kind::STEPPED
            }
        });
    }
    stored.widths = channels.iter().map(|channel| channel.width()).collect();
    let (places, stride) = layout::pack(&stored.widths);
    stored.rows = vec![0; clip.frames as usize * stride + schema::ROW_PADDING];
    for (channel, place) in channels.into_iter().zip(places) {
        let words = stored.rows.iter_mut().skip(place.word as usize).step_by(stride.max(1));
        match channel {
            Channel::Constant(value) => stored.numbers.push(*value),
            Channel::Packed { base, step, levels } => {
                stored.numbers.extend([*base, *step]);
                words.zip(levels).for_each(|(word, level)| *word |= level << place.shift);
            }
            Channel::Raw(values) => words.zip(values).for_each(|(word, v)| *word = v.to_bits()),
        }
    }
    stored
}
