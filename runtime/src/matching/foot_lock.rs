//! The lock on a matched character's feet.

use super::database::MotionDatabase;
use super::ground::Vec2;
use crate::asset::ExactRootDelta;
use crate::error::Error;
use crate::math::Quad;
use crate::modify::public::FootPlacement;
use crate::modify::{Modifiers, Treadmill};
use crate::time::Time;

/// It lets go over so many seconds when matching ends.
const LETTING_GO: f32 = 0.25;

/// It is empty for a rig whose feet do not hang from its legs.
#[derive(Debug)]
pub(super) struct FootLock(pub Modifiers);

impl FootLock {
    pub fn new(database: &MotionDatabase) -> Result<Self, Error> {
        let (rig, stored) = (database.any_clip().rig(), database.stored());
        if stored.legs.is_empty() {
            return Ok(Self(Modifiers::new()));
        }
        let name = |node: rkyv::rend::u32_le| rig.name(node.to_native() as usize);
        let legs = stored.legs.iter().map(|leg| leg.map(name));
        let mut feet = FootPlacement::new(&rig, name(stored.hips), legs)?.locked();
        feet.weight = 0.0;
        *feet.treadmill() = Some(Treadmill::START);
        Ok(Self(Modifiers::new().with(feet)))
    }

    #[inline(always)]
    pub fn placement(&mut self) -> Option<&mut FootPlacement> {
        self.0.get_mut(0)
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.0.get::<FootPlacement>(0).is_some_and(|own| own.weight > 0.0)
    }

    /// Lets `span` pass, in which the character has `moved` and turned to a new `front`. With no
    /// `warping`, which is a warp and a stoop, it is no longer matched.
    #[inline]
    pub fn advance(
        &mut self,
        span: Time,
        moved: ExactRootDelta,
        front: Vec2,
        warping: Option<(Quad, f32)>,
    ) {
        self.0.wait(span);
        let Some(feet) = self.placement() else { return };
        let change = span.as_secs() as f32 / LETTING_GO;
        feet.weight =
            (feet.weight + if warping.is_some() { change } else { -change }).clamp(0.0, 1.0);
        let is_off = feet.weight == 0.0;
        if let Some(treadmill) = feet.treadmill() {
            let heading = Vec2::from(treadmill.front);
            let [x, _, z] = moved.offset;
            let shift =
                Vec2 { x: x as f32, z: z as f32 }.rotated_by(heading) + treadmill.shift.into();
            let heading = front.rotated_by(heading).direction().unwrap_or(Vec2::FORWARD);
            let (warp, stoop) = warping.unwrap_or((treadmill.warp, treadmill.stoop));
            *treadmill =
                Treadmill { shift: [shift.x, shift.z], front: [heading.x, heading.z], warp, stoop };
        }
        if is_off {
            feet.start_afresh();
        }
    }
}
