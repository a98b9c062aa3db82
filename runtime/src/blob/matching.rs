//! What the section of motion databases holds, and its checks. Changing a type here changes the format.

use rkyv::{Archive, Deserialize, Serialize};

use super::schema::{ArchivedClip, Rig};
use crate::time::Time;

/// Two features of eight rows: both of the first row's, then both of the next.
pub type Pairs = [u8; 16];

/// The frames that one state matches motion from.
///
/// Speeds and places are along the ground in the character's own space, with its front along +z.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Database {
    /// Unique in the blob.
    pub name: String,
    /// The node that the legs hang from.
    pub hips: u32,
    /// The thigh, the shin and the foot of each that can be locked.
    pub legs: Vec<[u32; 3]>,
    /// Those that have features, besides the hips and the feet.
    pub nodes: Vec<u32>,
    /// In the rig's units.
    pub leg_length: f32,
    /// The way that the rig faces, as x and z of unit length in model space.
    pub front: [f32; 2],
    /// Each has a pair of features.
    pub tags: Vec<String>,
    /// In order of their clips. Frames are numbered through all of them.
    pub spans: Vec<Span>,
    /// For each frame: its speed along x and z, and its turn in radians, a second.
    pub paces: Vec<[f32; 3]>,
    /// The stillest frame. Then, for each set of tags, one for each velocity that it keeps up, zero included.
    pub gaits: Vec<u32>,
    /// For each feature, the factor and then the addend that make its level.
    pub scales: Vec<[f32; 2]>,
    /// So many levels apart, two features cost 1.
    pub unit: f32,
    /// How many blocks the search looks at. The frames of the others are only played through.
    pub leaves: u32,
    /// The frame in each row. A block has eight rows.
    pub frames: Vec<u32>,
    /// The row of each frame.
    pub rows: Vec<u32>,
    /// The levels of each block's features.
    pub blocks: Vec<Pairs>,
    /// The tiers of a tree, from the bottom. Its rows are the least and the greatest levels in each
    /// block of the tier below.
    pub tiers: Vec<Vec<[Pairs; 2]>>,
}

/// Frames of one clip that follow each other.
#[derive(Archive, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Span {
    /// Its place in the blob.
    pub clip: u32,
    /// How many frames into the clip it starts.
    pub offset: u32,
    /// The number of its first frame in the database.
    pub first: u32,
    /// One at least.
    pub count: u32,
    /// Whether it is a whole cycle, and so has no end.
    pub loops: bool,
}

impl Database {
    /// From one frame to the next, whatever the rates of the clips.
    pub const INTERVAL: Time = Time::hz(30);
    /// The features start with x and z of the path at each of these, which count frames ahead.
    pub const HORIZONS: [usize; 3] = [9, 18, 30];
    /// The turn up to each horizon starts here.
    pub const TURNS: usize = 6;
    /// How near the frame is to the end of its span, from 0 to 1.
    pub const ENDING: usize = 9;
    /// Two features for each tag start here. The hips' velocity follows, and then the rest of the pose.
    pub const TAGS: usize = 10;
    /// In legs' lengths a second. A slower frame stands.
    pub const STANDS: f32 = 0.15;
    /// The most tags.
    pub const MOST_TAGS: usize = 8;
    /// The most features.
    pub const MOST_FEATURES: usize = 80;
    /// The most frames, which last over 19 hours.
    pub const MOST_FRAMES: usize = 1 << 21;

    /// How many of the blob's bytes hold its frames and its tree.
    #[cfg(feature = "writer")]
    pub fn stored_bytes(&self) -> usize {
        let words = 3 * self.paces.len() + self.frames.len() + self.rows.len();
        let pairs = self.blocks.len() + 2 * self.tiers.iter().map(Vec::len).sum::<usize>();
        4 * words + size_of::<Pairs>() * pairs + size_of::<ArchivedSpan>() * self.spans.len()
    }
}

impl ArchivedDatabase {
    /// Checks all that playing relies on. Boxes that are wrong only give a worse match.
    pub(super) fn check(&self, rig: &Rig, clips: &[ArchivedClip]) -> Result<(), &'static str> {
        let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(otherwise) };
        let below = |numbers: &[rkyv::rend::u32_le], limit: usize| {
            numbers.iter().all(|number| (number.to_native() as usize) < limit)
        };
        let (features, frames) = (self.scales.len(), self.paces.len());
        let nodes = rig.nodes.len();
        let has_legs = below(&[self.hips], nodes) && below(self.legs.as_flattened(), nodes);
        require(has_legs && below(&self.nodes, nodes), "a motion database names no node")?;
        let fits = self.tags.len() <= Database::MOST_TAGS
            && (Database::TAGS + 2 * self.tags.len() + 4..=Database::MOST_FEATURES)
                .contains(&features)
            && features % 2 == 0
            && frames <= Database::MOST_FRAMES;
        require(fits, "a motion database has too many or too few frames, features or tags")?;

        let [x, z] = self.front.map(f32::from);
        let numbers = self.paces.as_flattened().iter().chain(self.scales.as_flattened());
        let is_sound = numbers.into_iter().all(|number| number.to_native().abs() < 1e12)
            && [self.leg_length, self.unit].iter().all(|n| (1e-9..1e9).contains(&n.to_native()))
            && (x * x + z * z - 1.0).abs() < 1e-3;
        require(is_sound, "a number of a motion database is out of range")?;

        let mut next = 0;
        for span in self.spans.iter() {
            let [clip, offset, first, count] =
                [span.clip, span.offset, span.first, span.count].map(|n| i64::from(n.to_native()));
            let last = (offset + count - 1) * Database::INTERVAL.ticks();
            let clip = clips.get(clip as usize).filter(|clip| !clip.additive);
            let is_inside = count > 0 && clip.is_some_and(|clip| last <= clip.duration.to_native());
            require(is_inside && first == next, "a span of a motion database is outside its clip")?;
            next += count;
        }
        let is_whole = next == frames as i64 && self.spans.is_sorted_by_key(|span| span.clip);
        require(is_whole, "the spans of a motion database do not hold its frames")?;

        let mut count = self.leaves.to_native() as usize;
        let are_listed = self.rows.len() == frames
            && below(&self.rows, self.frames.len())
            && below(&self.frames, frames)
            && !self.gaits.is_empty()
            && below(&self.gaits, frames)
            && self.frames.len().is_multiple_of(8)
            && self.blocks.len() == self.frames.len() / 8 * (features / 2)
            && (1..=self.frames.len() / 8).contains(&count)
            && count <= Database::MOST_FRAMES / 8;
        require(are_listed, "the rows of a motion database are not those of its frames")?;
        for tier in self.tiers.iter() {
            let is_needed = count > 1;
            count = count.div_ceil(8);
            require(is_needed && tier.len() == count * (features / 2), BROKEN_TREE)?;
        }
        require(count == 1, BROKEN_TREE)
    }
}

const BROKEN_TREE: &str = "the tree of a motion database is of the wrong size";
