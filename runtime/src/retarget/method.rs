//! Chooses how a source's nodes lead a character's: by body parts if both are human, or else by names.

use std::sync::Arc;

use super::body::Body;
use super::comparison::{Usage, names_agree};
use super::legs::Legs;
use super::matching::Match;
use super::neutral::Hints;
use super::pairing::Pairing;
use super::transfer::Transfer;

/// A rig that clips are put on.
pub struct Character {
    pub found: Match,
    /// As a humanoid if it is one.
    pub body: Arc<Body>,
    /// The error says why it is no humanoid.
    pub legs: Result<Legs, String>,
}

/// A rig that clips come from.
pub struct Source<'a> {
    pub found: &'a Match,
    pub hints: Hints<'a>,
    /// The nodes that the user paired: the character's, then the source's.
    pub pairs: &'a [(usize, usize)],
    /// For each node.
    pub usage: &'a [Usage],
}

/// One of two rigs at least is no humanoid, and their names do not agree.
pub struct Unmatched {
    /// Why the source is no humanoid, if it is none.
    pub source: Option<String>,
    /// Its moving nodes that have no namesake.
    pub strays: Vec<usize>,
}

impl Character {
    pub fn new(found: Match) -> Self {
        let (body, legs) = match found.human(Hints::default(), None) {
            Ok((body, legs)) => (body, Ok(legs)),
            Err(why) => {
                (Body::creature(&found.skeleton, &found.probes, Hints::default(), None), Err(why))
            }
        };
        Self { found, body: Arc::new(body), legs }
    }

    pub fn transfer(&self, source: &Source) -> Result<Transfer, Unmatched> {
        let is_keyed: Vec<bool> = source.usage.iter().map(|usage| usage.is_keyed).collect();
        let human = source.found.human(source.hints, Some(&self.body));
        let why = match (&self.legs, human) {
            (Ok(own_legs), Ok((body, legs))) => {
                let pairing = Pairing::new(&self.body, &body, source.pairs, &is_keyed);
                let legs = Some([own_legs.clone(), legs]);
                return Ok(Transfer::new(self.body.clone(), body, legs, &pairing));
            }
            (_, human) => human.err(),
        };
        if let Some(strays) = self.strays(source).filter(|_| source.pairs.is_empty()) {
            return Err(Unmatched { source: why, strays });
        }
        let own = Body::creature(&self.found.skeleton, &self.found.probes, Hints::default(), None);
        let Match { skeleton, probes, .. } = source.found;
        let theirs = Body::creature(skeleton, probes, source.hints, Some(&own));
        let pairing = Pairing::new(&own, &theirs, source.pairs, &is_keyed);
        Ok(Transfer::new(Arc::new(own), theirs, None, &pairing))
    }

    /// The source's moving nodes that have no namesake, if they are too many to leave out.
    fn strays(&self, source: &Source) -> Option<Vec<usize>> {
        let own = &self.found.skeleton;
        let theirs = &source.found.skeleton;
        let mut bound = vec![None; theirs.nodes().len()];
        own.namesakes(theirs).into_iter().for_each(|(own, theirs)| bound[theirs] = Some(own));
        let is_stray = |&node: &usize| source.usage[node].moves && bound[node].is_none();
        (!names_agree(own, &bound, source.usage)).then(|| theirs.nodes().filter(is_stray).collect())
    }
}
