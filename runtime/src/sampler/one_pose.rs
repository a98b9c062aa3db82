//! The calls that compute one pose or one track, outside a step.

use super::chain::SCRATCH;
use crate::asset::{BlockSet, Clip};
use crate::error::Error;
use crate::eval::Part;
use crate::player::Player;
use crate::pose::{Edited, MaskData, Pose, Stage};
use crate::program::{Mode, Op, Program};
use crate::time::Time;

impl Pose {
    /// Becomes `clip` at `time`, which is clamped to the clip. An additive clip goes on the rest pose.
    pub fn sample(&mut self, clip: &Clip, time: Time) -> Result<(), Error> {
        clip.check_rig(&self.rig)?;
        self.keep();
        let mode = if clip.is_additive() { Mode::Additive } else { Mode::Whole };
        let at = clip.timing().moment(time.clamp(Time::ZERO, clip.duration()).ticks());
        let ops = &[
            Op::Layer { mode, mask: None, weight: 1.0, samples: 1 },
            Op::Sample { clip: 0, at, share: 1.0 },
        ];
        let program = Program::<_, &MaskData> { ops, clips: &[&**clip.data()], masks: &[] };
        let part = Part::whole(&self.rig, self.detail.as_ref());
        SCRATCH
            .with_borrow_mut(|(evaluator, _)| evaluator.run(program, None, part, &mut self.locals));
        self.locals.edited = Edited::ALL;
        self.matrices.forget();
        self.is_blank = false;
        self.stage = Stage::Sampled;
        Ok(())
    }
}

impl Player {
    /// The blended value of a named track of `N` components, such as a material's colour.
    ///
    /// This samples the player. A character has the same value ready in [`Pose::track`](crate::Pose::track).
    pub fn track<const N: usize>(&self, name: &str) -> Result<[f32; N], Error> {
        let cells = self.own_rig().track_cells(name)?;
        if cells.len() != N {
            let count = cells.len();
            return Err(Error::Invalid(format!(
                "the track {name:?} has {count} components, not {N}"
            )));
        }
        SCRATCH.with_borrow_mut(|(evaluator, chain)| {
            let blocks = BlockSet::of_quads(cells.start / 4..cells.end.div_ceil(4));
            chain.sample(evaluator, self, None, blocks);
            let numbers = chain.locals.quads().as_flattened();
            Ok(std::array::from_fn(|i| numbers[cells.start + i]))
        })
    }
}
