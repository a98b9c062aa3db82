//! Blend spaces: which clips a parameter or two call for, and at which weights.

use std::sync::Arc;

use super::key::{Key, NameOrIndex};
use super::member::{Member, Mix};
use super::parameter_names::check_parameter;
use super::sync::SyncTrack;
use crate::asset::Clip;
use crate::error::Error;

/// Clips placed along one parameter or in a plane of two, which blend by nearness and keep in step.
///
/// Clips with the same sync markers reach those together, and others go by their share of a cycle.
/// It is a shared handle, cheap to clone. A player that plays it gains the parameters that it names.
///
/// ```
/// use animbake::{BlendSpace, Player};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let gaits = [library.clip("idle")?, library.clip("walk")?, library.clip("run")?];
/// let mut player = Player::new(BlendSpace::by_ground_speed("speed", gaits)?);
/// player.set_number("speed", 2.0)?; // metres a second
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone)]
pub struct BlendSpace(pub(super) Arc<SpaceData>);

pub(super) struct SpaceData {
    /// One parameter, or two.
    pub axes: Vec<Key>,
    pub members: Vec<Member>,
    /// Whether its cycle is stretched so that it covers ground as fast as its parameters say.
    pub is_paced: bool,
    triangles: Vec<[usize; 3]>,
    /// The outline, which a point outside every triangle is moved to.
    outline: Vec<[usize; 2]>,
    pub has_events: bool,
    pub looped: SyncTrack,
    pub straight: SyncTrack,
}

/// A paced space plays at most so many times faster or slower than its clips.
const MOST_STRETCH: f64 = 4.0;

impl BlendSpace {
    const MOST_CLIPS: usize = 256;

    /// Clips at values of one parameter, such as idle, walk and run by speed.
    ///
    /// The two on either side of the value blend. Past the ends, the nearest plays alone.
    pub fn line<'a>(
        parameter: impl Into<NameOrIndex<'a>>,
        clips: impl IntoIterator<Item = (f32, Clip)>,
    ) -> Result<Self, Error> {
        Self::new(
            vec![Key::new(parameter)],
            clips.into_iter().map(|(x, clip)| Member::new([x, 0.0], clip)).collect(),
            false,
        )
    }

    /// Clips at points of two parameters, such as strafes by velocity.
    ///
    /// The three round the point blend. Outside them all, the nearest point of their outline counts.
    pub fn plane<'a>(
        parameters: [impl Into<NameOrIndex<'a>>; 2],
        clips: impl IntoIterator<Item = ([f32; 2], Clip)>,
    ) -> Result<Self, Error> {
        Self::new(
            parameters.map(Key::new).into(),
            clips.into_iter().map(|(place, clip)| Member::new(place, clip)).collect(),
            false,
        )
    }

    /// A [`paced`](Self::paced) line with each gait at its [ground speed](Clip::ground_speed), so that
    /// the parameter is the speed to travel at. An idle stands at 0, [outside the cycle](Self::outside_cycle).
    pub fn by_ground_speed<'a>(
        parameter: impl Into<NameOrIndex<'a>>,
        gaits: impl IntoIterator<Item = Clip>,
    ) -> Result<Self, Error> {
        let members = gaits.into_iter().map(|clip| {
            let speed = clip.ground_speed();
            Member { is_in_cycle: speed > 0.0, ..Member::new([speed, 0.0], clip) }
        });
        let members: Vec<_> = members.collect();
        if let [a, b, ..] =
            &members.iter().filter(|member| !member.is_in_cycle).collect::<Vec<_>>()[..]
        {
            let (a, b) = (a.clip.name(), b.clip.name());
            return Err(Error::Invalid(format!(
                "neither {a:?} nor {b:?} has a ground speed; bake the gaits with root motion, or with `foot-contacts`"
            )));
        }
        Self::new(vec![Key::new(parameter)], members, true)
    }

    /// Plays a member at its own `speed`, or backwards if that is negative. Members count from 0, in the
    /// order given. The speed's size must be from 0.01 to 100.
    pub fn with_speed(self, member: usize, speed: f32) -> Result<Self, Error> {
        self.with_member(member, |member| member.speed = speed)
    }

    /// Lets a member loop at its own pace, and not stretch the cycle of the others: a long idle, say.
    pub fn outside_cycle(self, member: usize) -> Result<Self, Error> {
        self.with_member(member, |member| member.is_in_cycle = false)
    }

    /// Takes each member's place as the velocity that it travels at, and speeds up or slows down the
    /// cycle so that the blend travels at the parameters' own. Feet then do not slide, between the
    /// members or past the fastest. It changes the pace by a factor of four at most.
    #[must_use]
    pub fn paced(self) -> Self {
        Self::new(self.0.axes.clone(), self.0.members.clone(), true).unwrap_or(self)
    }

    fn with_member(self, index: usize, change: impl FnOnce(&mut Member)) -> Result<Self, Error> {
        let mut members = self.0.members.clone();
        let missing =
            || Error::Invalid(format!("the blend space has no member {index}; they count from 0"));
        change(members.get_mut(index).ok_or_else(missing)?);
        Self::new(self.0.axes.clone(), members, self.0.is_paced)
    }

    pub(super) fn new(axes: Vec<Key>, members: Vec<Member>, is_paced: bool) -> Result<Self, Error> {
        axes.iter().filter_map(Key::index).try_for_each(check_parameter)?;
        check(&members)?;
        let point =
            |&Member { place: [x, y], .. }: &Member| delaunator::Point { x: x.into(), y: y.into() };
        let mesh = delaunator::triangulate(&members.iter().map(point).collect::<Vec<_>>());
        let mut hull = mesh.hull;
        if mesh.triangles.is_empty() {
            // They lie on one line.
            hull = (0..members.len()).collect();
            hull.sort_by(|&a, &b| {
                members[a].place.partial_cmp(&members[b].place).unwrap_or(a.cmp(&b))
            });
            hull.push(hull[hull.len() - 1]);
        } else {
            hull.push(hull[0]);
        }
        Ok(Self(Arc::new(SpaceData {
            axes,
            triangles: mesh.triangles.as_chunks().0.to_vec(),
            outline: hull.windows(2).map(|pair| [pair[0], pair[1]]).collect(),
            has_events: members.iter().any(|member| !member.clip.events().is_empty()),
            looped: SyncTrack::looped(&members),
            straight: SyncTrack::straight(&members),
            is_paced,
            members,
        })))
    }

    /// The same space over other clips.
    pub(crate) fn with_clips(&self, mut swap: impl FnMut(&Clip) -> Clip) -> Result<Self, Error> {
        let members =
            self.0.members.iter().map(|member| Member { clip: swap(&member.clip), ..*member });
        let space = Self::new(self.0.axes.clone(), members.collect(), self.0.is_paced)?;
        Ok(space.placed_again(&self.placed_by_ground_speed()))
    }

    /// For each member, whether it stands where it does because of how fast its clip travels.
    pub(super) fn placed_by_ground_speed(&self) -> Vec<bool> {
        let is_there = |member: &Member| member.place == member.ground_place(self.0.axes.len());
        self.0.members.iter().map(|member| self.0.is_paced && is_there(member)).collect()
    }

    /// Moves those members to where their clips now put them, unless two would meet.
    pub(super) fn placed_again(self, by_ground_speed: &[bool]) -> Self {
        let mut members = self.0.members.clone();
        for (member, _) in members.iter_mut().zip(by_ground_speed).filter(|(_, moves)| **moves) {
            member.place = member.ground_place(self.0.axes.len());
        }
        if members == self.0.members {
            return self;
        }
        Self::new(self.0.axes.clone(), members, self.0.is_paced).unwrap_or(self)
    }

    /// The same for every clone of it, and for no other space while it lives.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn clips(&self) -> impl Iterator<Item = &Clip> {
        self.0.members.iter().map(|member| &member.clip)
    }

    #[inline]
    pub(super) fn clip(&self, member: u8) -> &Clip {
        &self.member(member).clip
    }

    #[inline]
    pub(super) fn member(&self, member: u8) -> &Member {
        &self.0.members[usize::from(member)]
    }

    pub(super) fn mix(&self, point: [f32; 2]) -> Mix {
        let data = &*self.0;
        let offset = |member: usize| {
            [0, 1].map(|i| f64::from(data.members[member].place[i]) - f64::from(point[i]))
        };
        let inside = data.triangles.iter().find_map(|corners| {
            let [a, b, c] = corners.map(offset);
            let areas = [[b, c], [c, a], [a, b]].map(|[p, q]| p[0] * q[1] - p[1] * q[0]);
            let shares = areas.map(|area| area / areas.iter().sum::<f64>());
            shares
                .iter()
                .all(|&share| share >= -1e-9)
                .then(|| [0, 1, 2].map(|i| (corners[i], shares[i])))
        });
        let mut weights = inside.unwrap_or_else(|| {
            let nearest = data.outline.iter().map(|&[first, second]| {
                let (a, b) = (offset(first), offset(second));
                let along = [b[0] - a[0], b[1] - a[1]];
                let share = -(a[0] * along[0] + a[1] * along[1])
                    / (along[0] * along[0] + along[1] * along[1]);
                let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
                let [x, y] = [0, 1].map(|i| a[i] + along[i] * share);
                (x * x + y * y, [(first, 1.0 - share), (second, share), (0, 0.0)])
            });
            nearest
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or([(0, 1.0), (0, 0.0), (0, 0.0)], |best| best.1)
        });
        weights.sort_unstable_by_key(|(member, _)| *member);
        let counted = weights.into_iter().filter(|(_, weight)| *weight > 1e-7);
        let mix = Mix {
            weights: counted.map(|(member, weight)| (member as u8, weight as f32)).collect(),
            stretch: 1.0,
        };
        if data.is_paced { Mix { stretch: self.stretch(&mix, point), ..mix } } else { mix }
    }

    /// What makes a cycle's stride, the weighted sum of its members' own, take as long as it does at `point`.
    fn stretch(&self, mix: &Mix, point: [f32; 2]) -> f32 {
        let cycle = self.0.looped.cycle(mix) as f64;
        let stride = [0, 1].map(|axis| {
            let strides = mix.weights.iter().map(|&(member, weight)| {
                let Member { place, clip, speed, is_in_cycle } = self.member(member);
                let ticks = if *is_in_cycle {
                    clip.duration().ticks() as f64 / f64::from(speed.abs())
                } else {
                    cycle
                };
                f64::from(place[axis] * weight) * ticks
            });
            strides.sum::<f64>()
        });
        let length = |[x, y]: [f64; 2]| (x * x + y * y).sqrt();
        let stretch = length(stride) / (cycle * length(point.map(f64::from)));
        if stretch > 0.0 { stretch.clamp(1.0 / MOST_STRETCH, MOST_STRETCH) as f32 } else { 1.0 }
    }
}

fn check(members: &[Member]) -> Result<(), Error> {
    let refuse = |why: String| Err(Error::Invalid(why));
    let most = BlendSpace::MOST_CLIPS;
    if members.is_empty() || members.len() > most {
        return refuse(format!("a blend space takes 1 to {most} clips, not {}", members.len()));
    }
    let first = &members[0].clip;
    for (index, Member { place: point, clip, speed, .. }) in members.iter().enumerate() {
        let name = clip.name();
        clip.check_rig(first.own_rig())?;
        if clip.is_additive() != first.is_additive() {
            let other = first.name();
            return refuse(format!(
                "only one of {other:?} and {name:?} is additive; bake them alike"
            ));
        }
        if !(0.01..=100.0).contains(&speed.abs()) {
            return refuse(format!(
                "the clip {name:?} needs a speed from 0.01 to 100, either way, not {speed}"
            ));
        }
        if !point.iter().all(|c| c.is_finite())
            || members[..index].iter().any(|m| m.place == *point)
        {
            return refuse(format!(
                "the clip {name:?} needs a finite place of its own in the space"
            ));
        }
    }
    Ok(())
}

/// Two spaces are equal when they have the same clips at the same places on the same parameters.
impl PartialEq for BlendSpace {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&self.0, &other.0);
        Arc::ptr_eq(a, b) || (&a.axes, &a.members, a.is_paced) == (&b.axes, &b.members, b.is_paced)
    }
}

impl std::fmt::Debug for BlendSpace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let members: Vec<_> =
            self.0.members.iter().map(|member| (member.place, &member.clip)).collect();
        f.debug_tuple("BlendSpace").field(&members).finish()
    }
}
