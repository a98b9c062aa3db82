//! Puts one database together.

use animbake::write::{Database, Span};
use glam::Vec3Swizzles;
use rayon::prelude::*;

use super::coverage::Coverage;
use super::features::{Layout, Stretch};
use super::gaits::{self, SLOWEST};
use super::selection::{Chosen, Selection};
use super::tree;
use crate::Error;
use crate::bake::ground_path::{Flaw, RATE};
use crate::bake::names::Names;
use crate::bake::rig::Rig;
use crate::bake::take::Take;
use crate::error::refuse;
use crate::import::limits;

const MOST_NODES: usize = 4;
/// The most levels that a cost of 1 is spread over, so that a query has room beyond the takes.
const FINEST: f64 = 32.0;

impl Selection {
    /// `takes` are the blob's clips, in order.
    pub fn bake(&self, rig: &Rig, takes: &[Take]) -> Result<Vec<(Database, Coverage)>, Error> {
        let one = |chosen: &Chosen| {
            self.database(chosen, rig, takes).map_err(|error| chosen.settings.blame(error))
        };
        self.databases.iter().map(one).collect()
    }

    fn database(
        &self,
        chosen: &Chosen,
        rig: &Rig,
        takes: &[Take],
    ) -> Result<(Database, Coverage), Error> {
        let (settings, walker) = (&chosen.settings, &self.walker);
        let mend = "name fewer";
        limits::check("tags", settings.tags.len() as u64, Database::MOST_TAGS as u64, mend)?;
        limits::check("further nodes", settings.nodes.len() as u64, MOST_NODES as u64, mend)?;
        let nodes = settings.nodes.iter().map(|name| rig.node_names().find(name));
        let nodes = nodes.collect::<Result<_, _>>()?;
        let layout = Layout { walker, nodes, tags: settings.tags.len() };

        let own =
            takes.iter().enumerate().filter(|(_, take)| chosen.takes.contains_key(&take.name));
        let own: Vec<_> = own.collect();
        let frames =
            own.iter().map(|(_, take)| (take.duration().as_secs() * RATE) as u64 + 1).sum();
        limits::check("frames", frames, Database::MOST_FRAMES as u64, "match fewer takes")?;
        let of_take = |&(clip, take): &(usize, &Take)| {
            layout.stretches(rig, take).into_iter().map(move |stretch| (clip, stretch))
        };
        let mut stretches: Vec<_> = own.par_iter().flat_map_iter(of_take).collect();
        let paces = || stretches.iter().flat_map(|(_, own)| &own.paces[..own.targets()]);
        if stretches.is_empty() {
            refuse!("no take has half a second that can be played; match longer takes, or loops");
        }
        if !paces().any(|pace| pace.xy().length() > SLOWEST * walker.leg_length) {
            refuse!(
                "the takes never move over the ground; match takes that travel, or set `loop` on \
                 gaits that were made in place"
            );
        }
        tag(chosen, takes, &mut stretches)?;

        let mut database = Database {
            name: settings.name.clone(),
            hips: walker.hips as u32,
            legs: walker.lockable_legs(rig),
            nodes: layout.nodes.iter().map(|&node| node as u32).collect(),
            leg_length: walker.leg_length as f32,
            front: walker.front.as_vec2().into(),
            tags: settings.tags.iter().map(|(name, _)| name.clone()).collect(),
            gaits: gaits::find(
                &Vec::from_iter(stretches.iter().map(|it| &it.1)),
                walker.leg_length,
                layout.tags,
            ),
            ..Database::default()
        };
        let mut targets = Vec::new();
        for (clip, stretch) in &stretches {
            let first = database.paces.len() as u32;
            let (offset, count) = (stretch.frames.start as u32, stretch.frames.len() as u32);
            database.spans.push(Span {
                clip: *clip as u32,
                offset,
                first,
                count,
                loops: stretch.loops,
            });
            database.paces.extend(stretch.paces.iter().map(|pace| pace.as_vec3().to_array()));
            targets.extend(first..first + stretch.targets() as u32);
        }
        let features = Vec::from_iter(stretches.iter().flat_map(|(_, own)| &own.features));
        let levels = quantise(&mut database, &features, &layout.factors(settings.weights))?;
        tree::lay_out(&mut database, &levels, targets);

        let seconds = |flaw: Flaw| {
            let paths = own.iter().filter_map(|(_, take)| take.root_motion.as_ref()?.path.as_ref());
            paths.flat_map(|path| &path.flaws).filter(|own| **own == Some(flaw)).count() as f64
                / RATE
        };
        let left_out = [Flaw::Calibration, Flaw::Glitch].map(seconds);
        let coverage = Coverage::of(&database).leaving_out(left_out);
        Ok((database, coverage))
    }
}

/// Sets the features of the frames that have a tag. A mirror image has those of its original.
fn tag(chosen: &Chosen, takes: &[Take], stretches: &mut [(usize, Stretch)]) -> Result<(), Error> {
    let originals = chosen.takes.iter().filter(|(name, original)| name == original);
    let names = Names { kind: "matched clip", all: originals.map(|(name, _)| &**name).collect() };
    for (number, (tag, spans)) in chosen.settings.tags.iter().enumerate() {
        let mut has_any = false;
        for span in spans {
            let matching = names.matching(&span.pattern)?;
            let seconds = span.start..=span.end.unwrap_or(f64::INFINITY);
            for (clip, stretch) in &mut *stretches {
                let original = &chosen.takes[&takes[*clip].name];
                let is_named = matching.iter().any(|&own| names.all[own] == original);
                for (frame, features) in stretch.frames.clone().zip(&mut stretch.features) {
                    if is_named && seconds.contains(&(frame as f64 / RATE)) {
                        features[Database::TAGS + 2 * number..][..2].fill(1.0);
                        has_any = true;
                    }
                }
            }
        }
        if !has_any {
            refuse!("the tag {tag:?} is on no frame that can be played; check its clips and times");
        }
    }
    Ok(())
}

/// Gives each frame's levels, and `database` their scales. All features share one step, so that a plain
/// distance between levels is a cost. A tag takes the whole range, and so outweighs the others.
fn quantise(
    database: &mut Database,
    features: &[&Vec<f64>],
    factors: &[f64],
) -> Result<Vec<Vec<u8>>, Error> {
    if !features.iter().copied().flatten().all(|value| value.abs() < 1e9) {
        refuse!("its takes go too far to be matched; check their scales and translations");
    }
    let range = |feature: usize| {
        let values = features.iter().map(|own| own[feature] * factors[feature]);
        values.fold([0.0f64; 2], |[low, high], value| [low.min(value), high.max(value)])
    };
    let ranges: Vec<_> = (0..factors.len()).map(range).collect();
    let unit = ranges.iter().map(|[low, high]| 255.0 / (high - low)).fold(FINEST, f64::min);
    let scale = |(factor, [low, high]): (&f64, [f64; 2])| {
        [factor * unit, 127.5 - (low + high) / 2.0 * unit].map(|number| number as f32)
    };
    database.unit = unit as f32;
    database.scales = factors.iter().zip(ranges).map(scale).collect();
    database.scales[Database::TAGS..][..2 * database.tags.len()].fill([255.0, 0.0]);
    let level = |(value, [factor, addend]): (&f64, &[f32; 2])| {
        (*value as f32 * factor + addend + 0.5) as u8
    };
    Ok(features.iter().map(|own| own.iter().zip(&database.scales).map(level).collect()).collect())
}
