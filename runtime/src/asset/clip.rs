//! One baked animation.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rkyv::rend::u32_le;

use super::markers::Markers;
use super::plan::Plan;
use super::rig_pair::RigPair;
use super::routes::Route;
use super::timing::Timing;
use super::{ExactRootDelta, Marker, Rig, RootDelta};
use crate::blob::schema::{self, ArchivedClip, Marks, Report};
use crate::blob::{Blob, owned};
use crate::error::Error;
use crate::time::{Length, Time};

/// An animation of one [`Rig`], read in place from its blob. It is a shared handle, cheap to clone.
///
/// ```
/// use animbake::{Player, secs};
/// # let library = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
///
/// let walk = library.clip("walk")?;
/// assert!(walk.is_looping() && walk.duration() == secs(1.0));
/// let player = Player::new(&walk);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone)]
pub struct Clip(Arc<ClipData>);

/// What the kernels read of a clip. What every step reads comes first, so as to touch few cache lines.
#[repr(C)]
pub(crate) struct ClipData {
    timing: Timing,
    rig: Rig,
    id: u64,
    blob: Arc<Blob>,
    index: usize,
    plan: Plan,
    additive: bool,
    markers: Markers,
    /// How its rows, which are another rig's, are read.
    retarget: Option<Arc<RigPair>>,
    /// The baked clip that its rows were worked out from, and how.
    original: Option<(Clip, Arc<RigPair>)>,
}

impl ClipData {
    /// No other clip has the same.
    #[inline(always)]
    pub fn id(&self) -> u64 {
        self.id
    }

    #[inline(always)]
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    #[inline(always)]
    pub fn rows(&self) -> &[u32_le] {
        &self.blob.sections().rows[self.index]
    }

    pub fn name(&self) -> &str {
        &self.blob.sections().clips[self.index].name
    }

    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// The blob that has its rows, and its place among that one's clips.
    pub fn stored_in(&self) -> (&Arc<Blob>, usize) {
        (&self.blob, self.index)
    }

    /// Where each cell of its rows goes, if those are another rig's.
    pub fn routes(&self) -> Option<&[Option<Route>]> {
        self.retarget.as_ref().map(|pair| &pair.cells[..])
    }

    /// The file that its library was opened from, and that one's checksum.
    pub fn source(&self) -> Option<(&Path, u32)> {
        let blob = self.original.as_ref().map_or(&self.blob, |(clip, _)| &clip.0.blob);
        Some((blob.sections().path.get()?, blob.checksum()))
    }

    fn new(blob: &Arc<Blob>, index: usize, source: &Rig, to: Option<&Arc<RigPair>>) -> Self {
        let stored = &blob.sections().clips[index];
        let plan = Plan::new(stored, source, to.map(|pair| (&pair.to, &pair.cells[..])));
        let rig = to.map_or(source, |pair| &pair.to);
        let marks = blob.sections().marks.get(index).map(owned::<Marks>);
        Self {
            id: super::unique_id(),
            timing: Timing::new(stored),
            additive: stored.additive,
            rig: rig.clone(),
            plan,
            markers: Markers::new(marks.unwrap_or_default()),
            retarget: to.cloned(),
            original: None,
            blob: blob.clone(),
            index,
        }
    }
}

impl Clip {
    /// `source` is the blob's own rig.
    pub(super) fn new(
        blob: &Arc<Blob>,
        index: usize,
        source: &Rig,
        to: Option<&Arc<RigPair>>,
    ) -> Self {
        Self(Arc::new(ClipData::new(blob, index, source, to)))
    }

    /// The one clip of `blob`, which `retarget` made of this.
    pub(super) fn resampled(&self, blob: Blob, retarget: &Arc<RigPair>) -> Self {
        let data = ClipData::new(&Arc::new(blob), 0, &retarget.to, None);
        Self(Arc::new(ClipData { original: Some((self.clone(), retarget.clone())), ..data }))
    }

    /// A baked clip on `rig`, by the routes that a recording has kept. `None` if they do not fit.
    pub(crate) fn routed(&self, rig: &Rig, routes: &[Option<Route>]) -> Option<Self> {
        let (from, to) = (self.own_rig().layout(), rig.layout());
        let fits = |(cell, route): (usize, &Option<Route>)| {
            route.is_none_or(|route| match cell < from.float_cell(0) {
                true => route.cell < to.float_cell(0) && route.cell % 4 == cell % 4,
                false => (to.float_cell(0)..to.float_cell(to.floats)).contains(&route.cell),
            })
        };
        let are_sound = routes.len() == 4 * from.quads() && routes.iter().enumerate().all(fits);
        are_sound.then(|| {
            let plan = Plan::new(self.stored(), self.own_rig(), Some((rig, routes)));
            let data = ClipData::new(&self.0.blob, self.0.index, self.own_rig(), None);
            Self(Arc::new(ClipData { plan, rig: rig.clone(), ..data }))
        })
    }

    /// Its name, which no other clip of its library has.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Its place in [`Library::clips`](crate::Library::clips).
    pub fn index(&self) -> usize {
        self.baked().index
    }

    /// The rig that it animates.
    pub fn rig(&self) -> Rig {
        self.0.rig.clone()
    }

    /// The length of one pass.
    pub fn duration(&self) -> Time {
        self.length().time
    }

    /// The rate that it was baked at.
    pub fn fps(&self) -> f64 {
        let exact = Time::TICKS_PER_SECOND as f64 / self.timing().interval;
        // An interval is whole ticks, which would make 11 read as 10.99999992.
        (exact * 1000.0).round() / 1000.0
    }

    /// How many frames were baked.
    pub fn frame_count(&self) -> usize {
        self.stored().frames.to_native() as usize
    }

    /// When a frame stands. The last one, and any past it, stand at the clip's end.
    pub fn frame_time(&self, frame: usize) -> Time {
        match frame.saturating_add(1) < self.frame_count() {
            true => Time::from_ticks(self.timing().interval as i64) * frame as i64,
            false => self.duration(),
        }
    }

    /// Whether it was baked as a loop, and so loops unless told otherwise.
    pub fn is_looping(&self) -> bool {
        self.stored().looping
    }

    /// Whether it holds deltas, for an additive [`Layer`](crate::Layer).
    #[inline]
    pub fn is_additive(&self) -> bool {
        self.0.additive
    }

    /// The most that storage adds to the error at a baked frame, in the rig's units.
    pub fn tolerance(&self) -> f32 {
        self.report().tolerance
    }

    /// Its greatest measured distance from the source curves, in the rig's units.
    pub fn error(&self) -> f32 {
        self.report().error
    }

    /// Its events, in order of time.
    #[inline]
    pub fn events(&self) -> &[Marker] {
        &self.markers().events
    }

    /// The points that keep it in step with the other clips of a blend space, in order of time.
    pub fn sync_markers(&self) -> &[Marker] {
        &self.markers().sync
    }

    /// Its root motion from its start to `time`, which is clamped to the clip.
    pub fn root_motion(&self, time: Time) -> RootDelta {
        self.root_motion_at(time.clamp(Time::ZERO, self.duration()).ticks()).into()
    }

    /// How fast a character covers ground as it plays this clip, in model space, in the rig's units a second.
    ///
    /// It is the mean of the clip's root motion. For a gait that was made in place it is how fast the
    /// planted feet move back, which the baker measures if it knows the feet. Otherwise it is zero.
    pub fn ground_velocity(&self) -> [f32; 3] {
        let gait = self.0.blob.sections().gaits.get(self.0.index).map(owned::<schema::Gait>);
        let scale = self.0.retarget.as_ref().map_or(1.0, |pair| pair.scale);
        if let Some([x, z]) =
            gait.map(|gait| gait.velocity).filter(|&velocity| velocity != [0.0; 2])
        {
            return [x * scale, 0.0, z * scale];
        }
        let ([x, _, z], seconds) =
            (self.root_motion(self.duration()).translation, self.duration().as_secs() as f32);
        // An idle whose hips sway ends a hair away from its start.
        let travels =
            crate::math::vec3::length([x, 0.0, z]) > 0.01 * self.own_rig().size() && seconds > 0.0;
        if travels { [x / seconds, 0.0, z / seconds] } else { [0.0; 3] }
    }

    /// The length of [`ground_velocity`](Self::ground_velocity).
    pub fn ground_speed(&self) -> f32 {
        crate::math::vec3::length(self.ground_velocity())
    }

    pub(crate) fn root_motion_at(&self, ticks: i64) -> ExactRootDelta {
        let (frames, (frame, share)) = (self.travel_frames(), self.timing().locate(ticks));
        let Some([before, after]) = frames.get(frame as usize..).and_then(|f| f.get(..2)) else {
            return ExactRootDelta::default();
        };
        let at = |i: usize| {
            let value = |frame: &[rkyv::rend::f32_le; 4]| f64::from(frame[i].to_native());
            crate::math::lerp(value(before), value(after), share.into())
        };
        let scale = self.0.retarget.as_ref().map_or(1.0, |to| f64::from(to.scale));
        ExactRootDelta { offset: [0, 1, 2].map(|i| at(i) * scale), yaw: at(3) }
    }

    #[inline(always)]
    pub(crate) fn own_rig(&self) -> &Rig {
        &self.0.rig
    }

    #[inline(always)]
    pub(crate) fn plan(&self) -> &Plan {
        &self.0.plan
    }

    #[inline(always)]
    pub(crate) fn timing(&self) -> &Timing {
        &self.0.timing
    }

    #[inline(always)]
    pub(crate) fn markers(&self) -> &Markers {
        &self.0.markers
    }

    /// The node whose transform a prop takes.
    #[inline(always)]
    pub(crate) fn prop_node(&self) -> usize {
        self.plan().prop_node
    }

    pub(super) fn rig_pair(&self) -> Option<&Arc<RigPair>> {
        self.0.retarget.as_ref().or(self.0.original.as_ref().map(|(_, retarget)| retarget))
    }

    /// The blob of its library.
    pub(super) fn blob(&self) -> &Arc<Blob> {
        &self.baked().blob
    }

    /// That of its library, which tells it from a clip of the same name in another.
    #[cfg(feature = "serde")]
    pub(crate) fn library_checksum(&self) -> u32 {
        self.blob().checksum()
    }

    fn baked(&self) -> &ClipData {
        self.0.original.as_ref().map_or(&self.0, |(clip, _)| &clip.0)
    }

    /// Refuses it unless it animates `rig`.
    pub(crate) fn check_rig(&self, rig: &Rig) -> Result<(), Error> {
        match self.own_rig() == rig {
            true => Ok(()),
            false => Err(Error::WrongRig(format!("the clip {:?}", self.name()))),
        }
    }

    #[inline(always)]
    pub(crate) fn length(&self) -> Length {
        self.timing().length
    }

    #[inline(always)]
    pub(crate) fn data(&self) -> &Arc<ClipData> {
        &self.0
    }

    #[inline(always)]
    fn stored(&self) -> &ArchivedClip {
        &self.0.blob.sections().clips[self.0.index]
    }

    fn travel(&self) -> Option<&schema::ArchivedTravel> {
        self.0.blob.sections().travels.get(self.0.index).filter(|travel| !travel.frames.is_empty())
    }

    fn travel_frames(&self) -> &[[rkyv::rend::f32_le; 4]] {
        self.travel().map_or(&[], |travel| &travel.frames)
    }

    fn report(&self) -> Report {
        self.0.blob.sections().reports.get(self.0.index).map(owned::<Report>).unwrap_or_default()
    }
}

/// For this crate and `animbake-cli` alone, and outside the compatibility promise.
#[doc(hidden)]
impl Clip {
    /// Whether it animates a node's translation, rotation, scale and morph weights, in that order.
    pub fn animates(&self, node: usize) -> [bool; 4] {
        let (rig, animated) = (self.own_rig(), &self.plan().animated);
        let [rotation, translation, scale] =
            rig.layout().of_node(node).map(|q| animated.contains_quad(q));
        let weights = rig.weight_cells(node).any(|cell| animated.contains(cell));
        [translation, rotation, scale, weights]
    }

    /// When its STEP tracks switch, in no order.
    pub fn switch_times(&self) -> impl Iterator<Item = Time> {
        let times = self.stored().steps.iter().flat_map(|steps| steps.times.iter());
        times.map(|&ticks| Time::from_ticks(ticks.into()))
    }

    /// The node that root motion was taken from, and whether x, y, z and yaw were taken.
    pub fn root_motion_source(&self) -> Option<(usize, [bool; 4])> {
        let travel = self.travel()?;
        let node = travel.node.to_native() as usize;
        let node = self.0.retarget.as_ref().map_or(Some(node), |pair| pair.nodes[node])?;
        Some((node, travel.axes))
    }
}

/// For `animbake-cli` alone, and outside the compatibility promise.
#[cfg(feature = "writer")]
#[doc(hidden)]
impl Clip {
    /// How many of the blob's bytes hold its tracks and root motion.
    pub fn stored_bytes(&self) -> usize {
        let clip = self.stored();
        let steps = clip.steps.iter().map(|steps| 8 * steps.times.len() + 4 * steps.values.len());
        let words = clip.numbers.len() + clip.rows.len() + 4 * self.travel_frames().len();
        clip.kinds.len() + clip.widths.len() + 4 * words + steps.sum::<usize>()
    }

    /// Whether it animates the named track.
    pub fn animates_track(&self, name: &str) -> bool {
        let cells = self.0.rig.track_cells(name).unwrap_or_default();
        cells.into_iter().any(|cell| self.plan().animated.contains(cell))
    }
}

/// Two handles are equal when they are clones of one.
impl PartialEq for Clip {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Clip {}

impl fmt::Debug for ClipData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Clip({:?})", self.name())
    }
}
