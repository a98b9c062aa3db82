//! Plays one rig's clips on another.

use std::cell::OnceCell;
use std::sync::Arc;

use super::rig_pair::RigPair;
use super::routes::{self, Sharing};
use super::{Clip, Rig, probes, resample};
use crate::error::Error;
use crate::retarget::{BodyPart, Character, Hints, Humanoid, Match, Skeleton, Source, Transfer};
use crate::retarget::{Unmatched, Usage};

/// Puts the clips of one rig on another, as the bake does. It is made once, and is cheap to clone.
///
/// Two humanoids may differ in their names, bone axes, rest poses, facing, units and proportions.
/// Other rigs go by their nodes' names. Morph weights and named tracks go by name too.
///
/// ```
/// use animbake::{Player, Retarget};
/// # let moves = animbake::Library::open("../fixtures/baked/humanoid.animblob")?;
/// # let avatar = animbake::Library::open("../fixtures/baked/hero.animblob")?;
///
/// let onto_avatar = Retarget::new(&moves.rig(), &avatar.rig())?;
/// let walk = onto_avatar.clip(&moves.clip("walk")?)?;
/// let player = Player::new(&walk);
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone)]
pub struct Retarget(Arc<RigPair>);

impl Retarget {
    /// Finds each rig's body parts, and the nodes of one name, ignoring a prefix such as `mixamorig:`.
    ///
    /// It is an error if they are not both humanoids, and most of their names differ.
    pub fn new(from: &Rig, to: &Rig) -> Result<Self, Error> {
        Self::aligned(from, to, &[])
    }

    /// As [`new`](Self::new), for rigs whose names do not tell enough.
    ///
    /// Each of `pairs` names a node of `from`, and then the node of `to` that follows it.
    pub fn aligned(from: &Rig, to: &Rig, pairs: &[(&str, &str)]) -> Result<Self, Error> {
        let pairs = pairs.iter().map(|(old, new)| Ok((to.node(new)?, from.node(old)?)));
        let pairs: Vec<(usize, usize)> = pairs.collect::<Result<_, Error>>()?;
        let (own, source, given) = find_parts(to, from, &pairs);
        let character = Character::new(own);

        let mut nodes = vec![None; from.node_count()];
        let namesakes = character.found.skeleton.namesakes(&source.skeleton).into_iter();
        let unpaired = namesakes.filter(|(new, _)| pairs.iter().all(|pair| pair.0 != *new));
        unpaired.chain(pairs.iter().copied()).for_each(|(new, old)| nodes[old] = Some(new));

        let sharing = routes::sharing(&character, &source, &nodes);
        let scale = (sharing != Some(Sharing::Exact)).then(|| routes::scale(from, to, &nodes));
        let retarget = Self(Arc::new(RigPair {
            cells: routes::cells(from, to, &nodes, scale)?,
            scale: scale.unwrap_or(1.0),
            from: from.clone(),
            to: to.clone(),
            source,
            character,
            given,
            pairs,
            nodes,
            sharing,
        }));
        // A source's neutral pose may take its clips to find, so only its parts are asked for here.
        if sharing.is_none() && !retarget.are_human() {
            let usage = Usage { is_keyed: true, moves: true, slides: false };
            retarget.transfer(
                &retarget.0.source,
                Hints::default(),
                &vec![usage; from.node_count()],
            )?;
        }
        Ok(retarget)
    }

    /// `clip` as a clip of the other rig. It is as quick to play.
    ///
    /// It reads the same rows if the rigs differ only in size or build. Otherwise it has rows of its
    /// own, which take time to work out, and its planted feet stay planted.
    ///
    /// Make it once and share it, since characters are batched by clip.
    pub fn clip(&self, clip: &Clip) -> Result<Clip, Error> {
        let RigPair { from, to, source, nodes, .. } = &*self.0;
        clip.check_rig(from)?;
        if clip.retarget().is_some() {
            let name = clip.name();
            let why = format!("the clip {name:?} is already retargeted; start from the baked one");
            return Err(Error::Invalid(why));
        }
        let skeleton = &source.skeleton;
        let usage = probes::usage(clip);
        let holds_bound = skeleton.holders(|node| nodes[node].is_some());
        let is_lost = |node: usize| usage[node].moves && holds_bound[node] && nodes[node].is_none();
        if self.0.sharing.is_some() && !skeleton.nodes().any(is_lost) {
            return Ok(Clip::new(clip.blob(), clip.index(), from, Some(&self.0)));
        }

        let shown = if clip.is_additive() { probes::kindred(clip) } else { vec![clip.clone()] };
        let poses = probes::poses(skeleton, &shown, Match::PROBES);
        let source = Match::new(skeleton.clone(), self.0.given.clone(), poses);
        let kindred = OnceCell::new();
        let probe_kindred =
            || probes::poses(skeleton, &probes::kindred(clip), Match::KINDRED_PROBES);
        let kindred_poses = || kindred.get_or_init(probe_kindred).as_slice();
        let hints = Hints { given: None, kindred_poses: Some(&kindred_poses) };
        let transfer = self.transfer(&source, hints, &usage)?;
        Ok(clip.resampled(resample::blob(clip, to, &transfer, &self.0.cells)?, &self.0))
    }

    /// The names of the first rig's nodes that the other has neither by name nor as a body part.
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        let mut is_matched: Vec<bool> = self.0.nodes.iter().map(Option::is_some).collect();
        let own = &self.0.character.found.humanoid;
        let are_human = self.are_human();
        for joint in self.0.source.humanoid.joints().filter(|_| are_human) {
            let is_shared_out = matches!(joint.part, BodyPart::Spine | BodyPart::Neck);
            is_matched[joint.node] |= is_shared_out || joint.index < own.chain(joint.part).len();
        }
        let nodes = 0..is_matched.len();
        nodes.filter(move |&node| !is_matched[node]).map(|node| self.0.from.name(node))
    }

    fn are_human(&self) -> bool {
        let RigPair { character, source, .. } = &*self.0;
        character.legs.is_ok() && source.humanoid.missing().is_empty() && !source.is_on_all_fours()
    }

    fn transfer<'a>(
        &'a self,
        found: &'a Match,
        hints: Hints<'a>,
        usage: &'a [Usage],
    ) -> Result<Transfer, Error> {
        let character = &self.0.character;
        let source = Source { found, hints, pairs: &self.0.pairs, usage };
        character.transfer(&source).map_err(|Unmatched { source, strays }| {
            let faults = [("first", source.as_ref()), ("second", character.legs.as_ref().err())];
            let fault =
                |(rig, why): (&str, Option<&String>)| Some(format!("in the {rig}, {}; ", why?));
            let faults: String = faults.into_iter().filter_map(fault).collect();
            let strays: Vec<&str> = strays.iter().take(5).map(|&n| self.0.from.name(n)).collect();
            Error::Invalid(format!(
                "the two rigs are not both humanoids: {faults}and the second has no nodes named \
                 {strays:?}; pair their nodes with `Retarget::aligned`"
            ))
        })
    }
}

impl Clip {
    /// What made it, if it is retargeted.
    pub(crate) fn retarget(&self) -> Option<Retarget> {
        self.rig_pair().cloned().map(Retarget)
    }
}

impl std::fmt::Debug for Retarget {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Retarget").field("from", &self.0.from).field("to", &self.0.to).finish()
    }
}

/// The parts of `to`, those of `from`, and those that `from` has only from `pairs`.
///
/// If one rig's names tell its parts and the other's do not, a node plays the part of its pair.
fn find_parts(to: &Rig, from: &Rig, pairs: &[(usize, usize)]) -> (Match, Match, Humanoid) {
    let find = |rig: &Rig, given| Match::new(Skeleton::from(rig), given, Vec::new());
    let own = find(to, Humanoid::default());
    let theirs = find(from, Humanoid::default());
    let lent = |lender: &Match, pair_of: &dyn Fn(usize) -> Option<usize>| {
        let mut parts = Humanoid::default();
        for (&part, chain) in &lender.humanoid.0 {
            parts.suggest(part, chain.iter().filter_map(|&node| pair_of(node)));
        }
        parts
    };
    match [&own, &theirs].map(|found| found.humanoid.missing().is_empty()) {
        [false, true] => {
            let given = lent(&theirs, &|old| Some(pairs.iter().find(|pair| pair.1 == old)?.0));
            (find(to, given), theirs, Humanoid::default())
        }
        [true, false] => {
            let given = lent(&own, &|new| Some(pairs.iter().find(|pair| pair.0 == new)?.1));
            (own, find(from, given.clone()), given)
        }
        _ => (own, theirs, Humanoid::default()),
    }
}
