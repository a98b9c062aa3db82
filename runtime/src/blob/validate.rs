//! Checks every count, index and number once, so that playing need check nothing.

use rkyv::rend::u32_le;

use super::schema::{self, ArchivedClip, ArchivedMarks, ArchivedTravel, kind, width};
use super::{Sections, layout};
use crate::time::Time;

type Checked = Result<(), &'static str>;

/// A thousand hours. It keeps sums of positions within a clip far from overflow.
const LONGEST_CLIP: i64 = 3_600_000 * Time::TICKS_PER_SECOND;

pub(super) const WRONG_LENGTH: &str = "a clip's rows are of the wrong length";

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn finite<T: Copy + Into<f32>>(numbers: &[T]) -> Checked {
    require(numbers.iter().all(|&n| n.into().is_finite()), "a number is not finite")
}

fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Checked {
    let mut names: Vec<&str> = names.collect();
    names.sort_unstable();
    require(names.is_sorted_by(|a, b| a < b), "two things of one kind have the same name")
}

/// All but the [`rows`].
pub(super) fn sections(all: &Sections) -> Checked {
    unique(all.clips.iter().map(|clip| clip.name.as_str()))?;
    unique(all.rig.nodes.iter().map(|node| &*node.name))?;
    unique(all.rig.tracks.iter().map(|track| &*track.name))?;
    unique(all.graphs.iter().map(|graph| &*graph.name))?;
    // The builder checks the rest of a graph, when its machine is first asked for.
    require(all.graphs.iter().all(|graph| graph.is_within_limits()), "a graph is too large")?;
    rig(&all.rig)?;
    springs(&all.springs, &all.rig)?;
    let (nodes, floats) = (all.rig.nodes.len(), all.rig.floats().count());
    all.clips.iter().try_for_each(|each| clip(each, nodes, floats))?;
    let lengths = [all.marks.len(), all.travels.len(), all.reports.len(), all.gaits.len()];
    let one_a_clip = lengths.iter().all(|&length| length == 0 || length == all.clips.len());
    require(one_a_clip, "a section does not have one entry a clip")?;
    all.marks.iter().zip(all.clips).try_for_each(|(each, clip)| marks(each, clip))?;
    all.travels.iter().zip(all.clips).try_for_each(|(each, clip)| travel(each, clip, nodes))?;
    unique(all.databases.iter().map(|database| database.name.as_str()))?;
    all.databases.iter().try_for_each(|database| database.check(&all.rig, all.clips))?;
    all.gaits.iter().try_for_each(|gait| finite(&gait.velocity))?;
    all.reports.iter().try_for_each(|report| finite(&[report.tolerance, report.error]))
}

fn rig(rig: &schema::Rig) -> Checked {
    let exists = |node: &u32| (*node as usize) < rig.nodes.len();
    require(rig.size > 0.0 && rig.size.is_finite(), "the rig has no size")?;
    for (index, node) in rig.nodes.iter().enumerate() {
        let in_order = node.parent == schema::NO_PARENT || (node.parent as usize) < index;
        require(in_order, "a node comes before its parent")?;
        finite(&node.rest)?;
    }
    require(rig.morphs.is_sorted_by(|a, b| a.node < b.node), "morph targets are out of order")?;
    for morphs in &rig.morphs {
        require(exists(&morphs.node), "morph targets belong to no node")?;
        unique(morphs.names.iter().map(String::as_str))?;
        require(morphs.names.len() == morphs.rest.len(), "morph targets lack names or weights")?;
    }
    require(rig.floats().all(f32::is_finite), "a rest value is not finite")?;
    rig.skins.iter().try_for_each(|skin| {
        require(skin.joints.iter().all(exists), "a joint is no node")?;
        require(skin.joints.len() == skin.inverse_binds.len(), "a joint lacks its inverse bind")?;
        finite(skin.inverse_binds.as_flattened().as_flattened())
    })
}

fn springs(springs: &schema::Springs, rig: &schema::Rig) -> Checked {
    use schema::Springs;
    let Springs { chains, colliders } = springs;
    let exists = |node: u32| (node as usize) < rig.nodes.len();
    let from_zero = |numbers: &[f32]| {
        finite(numbers)?;
        require(numbers.iter().all(|&number| number >= 0.0), "a spring's number is below zero")
    };
    require(chains.len().max(colliders.len()) <= Springs::MOST, "there are too many springs")?;
    for collider in colliders {
        require(exists(collider.node), "a collider belongs to no node")?;
        finite(collider.ends.as_flattened())?;
        from_zero(&[collider.radius])?;
    }
    for chain in chains {
        let fits = (1..=Springs::MOST_BONES).contains(&chain.bones.len())
            && chain.colliders.len() <= Springs::MOST_COLLIDERS;
        require(fits, "a spring chain has no bones, or too many bones or colliders")?;
        let are_listed = chain.colliders.iter().all(|&own| (own as usize) < colliders.len());
        require(are_listed, "a spring chain names no collider")?;
        let mut nodes = chain.bones.iter().map(|bone| bone.node).chain(chain.center);
        require(nodes.all(exists), "a spring chain names no node")?;
        finite(&chain.tip)?;
        for bone in &chain.bones {
            finite(&bone.gravity)?;
            from_zero(&[bone.stiffness, bone.drag, bone.radius])?;
        }
        let parent = |&node: &u32| Some(rig.nodes[node as usize].parent).filter(|&own| exists(own));
        let descends = chain.bones.windows(2).all(|pair| {
            std::iter::successors(parent(&pair[1].node), parent).any(|node| node == pair[0].node)
        });
        require(descends, "a spring bone does not descend from the one before")?;
    }
    let in_order = chains.is_sorted_by(|a, b| a.bones[0].node < b.bones[0].node);
    require(in_order, "spring chains are out of order")
}

fn clip(clip: &ArchivedClip, nodes: usize, floats: usize) -> Checked {
    let (duration, interval) = (clip.duration.to_native(), clip.interval.to_native());
    let frames = clip.frames.to_native();
    require((0..=LONGEST_CLIP).contains(&duration), "a clip's duration is out of range")?;
    require((1..=LONGEST_CLIP).contains(&interval), "a clip's rate is out of range")?;
    let last_interval = i128::from(duration) - (i128::from(frames) - 2) * i128::from(interval);
    let fits = frames == 1 || frames > 1 && (1..2 * i128::from(interval)).contains(&last_interval);
    require(fits, "a clip's frames do not fill its duration")?;

    require(clip.kinds.len() == 3 * nodes + floats, "a clip does not list every track")?;
    let (mut channels, mut steps) = (0, clip.steps.iter());
    for (track, &kind) in clip.kinds.iter().enumerate() {
        let components = layout::channels(track, nodes).len();
        match kind {
            kind::ABSENT | kind::NEUTRAL => {}
            kind::CHANNELS => channels += components,
            kind::STEPPED => stepped(steps.next().ok_or("a track lacks its steps")?, components)?,
            _ => return Err("a track is of no known kind"),
        }
    }
    require(steps.next().is_none(), "steps belong to no track")?;
    require(clip.widths.len() == channels, "a clip does not list every channel")
}

fn stepped(steps: &schema::ArchivedSteps, components: usize) -> Checked {
    require(!steps.times.is_empty() && steps.times.is_sorted(), "steps are out of order")?;
    require(steps.values.len() == steps.times.len() * components, "a step lacks its value")?;
    finite(&steps.values)
}

pub(super) fn rows(clip: &ArchivedClip, rows: &[u32_le]) -> Checked {
    let mut numbers = 0;
    for &bits in clip.widths.iter() {
        numbers += match bits {
            width::CONSTANT => 1,
            1..=width::WIDEST_PACKED => 2,
            width::RAW => 0,
            _ => return Err("a channel is of no known width"),
        };
    }
    require(clip.numbers.len() == numbers, "a channel lacks its range")?;
    finite(&clip.numbers)?;

    let (_, stride) = layout::pack(&clip.widths);
    let frames = u64::from(clip.frames.to_native());
    require(stride == 0 || frames > 1, "a channel moves in a clip of one frame")?;
    let words = frames * stride as u64 + schema::ROW_PADDING as u64;
    require(rows.len() as u64 == words, WRONG_LENGTH)?;
    // Raw channels have the first words of a row.
    let raw = clip.widths.iter().filter(|&&bits| bits == width::RAW).count();
    let mut raw_words = rows[..rows.len() - schema::ROW_PADDING]
        .chunks_exact(stride.max(1))
        .flat_map(|row| &row[..raw]);
    let sound = raw == 0 || raw_words.all(|word| f32::from_bits(word.to_native()).is_finite());
    require(sound, "a number is not finite")
}

fn marks(marks: &ArchivedMarks, clip: &ArchivedClip) -> Checked {
    [&marks.events, &marks.sync].into_iter().try_for_each(|list| {
        require(list.is_sorted_by_key(|mark| mark.start), "events are out of order")?;
        list.iter().try_for_each(|mark| {
            let end = *mark.end.as_ref().unwrap_or(&mark.start);
            let inside = mark.start >= 0 && mark.start <= end && end <= clip.duration;
            require(inside, "an event lies outside its clip")
        })
    })
}

fn travel(travel: &ArchivedTravel, clip: &ArchivedClip, nodes: usize) -> Checked {
    let whole = travel.frames.len() == clip.frames.to_native() as usize
        && (travel.node.to_native() as usize) < nodes;
    require(travel.frames.is_empty() || whole, "root motion does not fit its clip")?;
    finite(travel.frames.as_flattened())
}
