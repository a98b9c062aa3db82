//! Finds the hips, the spine, the neck and the head, from where the limbs meet.

use super::{LONGEST_CHAIN, Search};
use crate::retarget::geometry::DVec3;
use crate::retarget::humanoid::{BodyPart, Limb};
use crate::retarget::label::Word;

const HIPS: [Word; 2] = [Word::Pelvis, Word::Hip];

impl Search<'_> {
    pub(super) fn trunk(&mut self) {
        let chest = self.chest();
        let best_grade = self.called(None, &[Word::Spine]).map(|n| self.labels[n].grade).max();
        match chest.filter(|&chest| Some(self.labels[chest].grade) >= best_grade.min(Some(1))) {
            Some(chest) => self.trunk_up_to(chest),
            // The limbs hang from controls or from the root, beside the bones of the spine.
            None => self.trunk_by_names(best_grade.unwrap_or(0)),
        }
        let Some(hips) = self.found.node(BodyPart::Hips) else { return };
        let is_root =
            |&node: &usize| self.has_word(node, None, &[Word::Root]) && !self.is_at_hips(node);
        let root = self.skeleton.ancestors(hips).find(is_root);
        self.found.suggest(BodyPart::Root, root);
    }

    /// The middle of the left and the right one, at rest.
    fn middle(&self, limb: Limb) -> Option<DVec3> {
        let [left, right] = self.found.pair(limb)?.map(|node| self.skeleton.position(node));
        Some(left.midpoint(right))
    }

    /// Whether `node` is about where the legs start, and not on the floor.
    fn is_at_hips(&self, node: usize) -> bool {
        let ends = self.found.pair(Limb::UpperLeg).zip(self.found.pair(Limb::LowerLeg));
        ends.zip(self.middle(Limb::UpperLeg)).is_some_and(|((upper, lower), middle)| {
            let thigh = self.skeleton.distance(upper[0], lower[0]);
            self.skeleton.position(node).distance(middle) < 1.2 * thigh
        })
    }

    /// Where the arms meet. A Biped hangs them from its neck.
    fn chest(&self) -> Option<usize> {
        let [left, right] = self.found.pair(Limb::UpperArm)?;
        let meeting = self.skeleton.common_ancestor(left, right)?;
        let mut upward = [meeting].into_iter().chain(self.skeleton.ancestors(meeting));
        let chest = upward.find(|&node| !self.has_word(node, None, &[Word::Neck]))?;
        let (hips, shoulders) = (self.middle(Limb::UpperLeg)?, self.middle(Limb::UpperArm)?);
        let is_higher = (self.skeleton.position(chest) - hips).dot(shoulders - hips) > 0.0;
        (is_higher || self.is_at_hips(chest)).then_some(chest)
    }

    /// Where the legs meet. A Biped hangs them from its spine, just above its pelvis.
    fn hips(&self) -> Option<usize> {
        let named = || self.best(self.called(None, &HIPS));
        let Some([left, right]) = self.found.pair(Limb::UpperLeg) else { return named() };
        let meeting = self.skeleton.common_ancestor(left, right);
        let Some(meeting) = meeting.filter(|&node| self.is_at_hips(node)) else {
            return named().or(meeting);
        };
        let is_passed =
            |node: usize| self.labels[node].is_helper || self.has_word(node, None, &[Word::Spine]);
        let mut upward = [meeting].into_iter().chain(self.skeleton.ancestors(meeting));
        let pelvis = upward.find(|&node| !is_passed(node));
        pelvis.filter(|&node| self.has_word(node, None, &HIPS)).or(Some(meeting))
    }

    fn trunk_up_to(&mut self, chest: usize) {
        let hips = self.hips();
        self.found.suggest(BodyPart::Hips, hips);
        let hips = self.found.node(BodyPart::Hips);
        if let Some(fork) = hips.and_then(|hips| self.skeleton.common_ancestor(hips, chest)) {
            let spine = self.bones_between(fork, chest);
            self.found.suggest(BodyPart::Spine, spine);
        }

        let heads: Vec<usize> = self.called(None, &[Word::Head]).collect();
        let below = heads.iter().copied().filter(|&head| self.skeleton.is_below(head, chest));
        if let Some(head) = self.best(below) {
            self.found.suggest(BodyPart::Head, [head]);
            let neck = self.bones_between(chest, head);
            return self.found.suggest(BodyPart::Neck, neck);
        }
        let next = |&node: &usize| {
            let words = [Word::Neck, Word::Spine];
            self.best(self.bones_under(node).filter(|&child| self.has_word(child, None, &words)))
        };
        let neck = std::iter::successors(next(&chest), next).take(LONGEST_CHAIN).collect();
        let head = self.best(heads.into_iter().filter(|&head| self.labels[head].grade >= 0));
        self.neck_and_head(neck, head);
    }

    fn trunk_by_names(&mut self, grade: i32) {
        let graded = |words: &[Word]| -> Vec<usize> {
            self.called(None, words).filter(|&node| self.labels[node].grade == grade).collect()
        };
        let (hips, head) = (self.best(graded(&HIPS)), self.best(graded(&[Word::Head])));
        let (mut spine, mut neck) = (graded(&[Word::Spine]), graded(&[Word::Neck]));
        if let Some((low, high)) = self.middle(Limb::UpperLeg).zip(self.middle(Limb::UpperArm)) {
            // It is 0 at the hips, and 1 at the shoulders. Rigify's "spine" goes on into the head.
            let height = |node: &usize| {
                (self.skeleton.position(*node) - low).dot(high - low) / (high - low).dot(high - low)
            };
            neck.extend(spine.extract_if(.., |node| height(node) > 1.0));
            spine.sort_by(|a, b| height(a).total_cmp(&height(b)));
            neck.sort_by(|a, b| height(a).total_cmp(&height(b)));
        }
        let hips = hips.or(spine.first().copied()).or_else(|| self.hips());
        self.found.suggest(BodyPart::Hips, hips);
        self.found.suggest(BodyPart::Spine, spine.into_iter().take(LONGEST_CHAIN));
        neck.truncate(LONGEST_CHAIN);
        self.neck_and_head(neck, head);
    }

    /// With no node called a head, the last of a neck of several is the head.
    fn neck_and_head(&mut self, neck: Vec<usize>, head: Option<usize>) {
        let last = neck.last().copied().filter(|_| neck.len() > 1);
        self.found.suggest(BodyPart::Head, head.or(last));
        self.found.suggest(BodyPart::Neck, neck);
    }

    /// The joints below `top`, down to and with `bottom`.
    fn bones_between(&self, top: usize, bottom: usize) -> Vec<usize> {
        let path = self.skeleton.path(top, bottom).into_iter();
        path.filter(|&node| !self.labels[node].is_helper).take(LONGEST_CHAIN).collect()
    }
}
