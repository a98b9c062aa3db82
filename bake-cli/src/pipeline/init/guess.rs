//! Guesses whether a clip loops and travels, from its poses and its name.

use animbake::secs;

use crate::bake::Survey;

/// Shares of the rig's size. A seam under the first does not show, one under the second is a slip
/// in a cycle that was meant to close, and one under the third may be a frame of a run.
const CLOSED: f32 = 0.001;
const SLIP: f32 = 0.015;
const ONE_FRAME: f32 = 0.15;
/// A cycle travels if it goes the first share of the rig's size, and any clip if the second.
const CYCLE_TRAVEL: f32 = 0.05;
const TRAVEL: f32 = 0.35;
/// A clip that travels begins away from its entity at the first share, and any clip at the second.
const OFF_CENTRE: f32 = 0.1;
const ASTRAY: f32 = 0.5;
/// In radians. Hips swing by less than this.
const TURN: f32 = 0.5;
/// A stride or two take less than this. A longer clip with a wide seam is a raw take.
const LONGEST_STRIDE: f64 = 2.5;

const DEATHS: &str = "die dying death dead";
const LOOPS: &str = "loop cycl";
const CYCLES: &str = "idle walk run jog sprint straf swim fly crawl trot gallop sneak";
/// Such clips may end in the pose that they start in, and yet play once.
const ONE_SHOTS: &str = "attack hit punch kick slash stab chop slice strik swing melee shoot fire \
    reload throw cast die dying death dodg roll jump land start stop enter exit pick use interact";

pub struct Guess {
    pub name: String,
    pub loops: bool,
    /// The node to take root motion from.
    pub root: Option<String>,
    /// How fast that carries it, or else its feet would.
    pub speed: f32,
    pub turns: bool,
    pub starts_astray: bool,
    pub falls: bool,
}

/// What a name says of how its clip is played.
#[derive(Clone, Copy, PartialEq)]
enum Hint {
    Loop,
    Cycle,
    /// Such as "Blocking".
    Ongoing,
    Once,
    Nothing,
}

impl Guess {
    /// What has no feet, such as a door, is meant to move as it was made.
    pub fn of(clip: &Survey, has_feet: bool) -> Self {
        let words = words(&clip.name);
        let loops = clip.moves && loops(clip, hint(&words), has_feet);
        let falls = has_feet && !loops && (clip.ends_lying || says(&words, DEATHS));
        let journey = clip.journey.as_ref();
        let turns = journey.is_some_and(|it| it.turn.abs() > TURN) && has_feet && !loops;
        let root = journey.filter(|it| match loops {
            true => it.distance > CYCLE_TRAVEL,
            false => has_feet && !falls && (it.reach > TRAVEL || turns && says(&words, "turn")),
        });
        let far = if root.is_some() { OFF_CENTRE } else { ASTRAY };
        let faces_away = root.is_some_and(|it| it.faces_away);
        Self {
            name: clip.name.clone(),
            loops,
            root: root.map(|it| it.node.clone()),
            speed: root.map(|it| it.speed).or(clip.speed_in_place).unwrap_or(0.0),
            turns,
            starts_astray: has_feet
                && (faces_away && !loops || journey.is_some_and(|it| it.astray > far)),
            falls,
        }
    }
}

fn loops(clip: &Survey, hint: Hint, has_feet: bool) -> bool {
    let travels = clip.journey.as_ref().is_some_and(|it| it.distance > CYCLE_TRAVEL);
    let is_short = clip.length < secs(LONGEST_STRIDE);
    match hint {
        Hint::Once => false,
        Hint::Loop => clip.seam < ONE_FRAME,
        Hint::Cycle => clip.seam < SLIP || clip.seam < ONE_FRAME && clip.lacks_a_key && is_short,
        Hint::Ongoing if has_feet => clip.seam < CLOSED,
        // A figure's gesture begins and ends in one pose too, but does not move through it.
        Hint::Ongoing | Hint::Nothing => {
            clip.seam < CLOSED && if has_feet { clip.flows } else { !travels }
        }
    }
}

fn hint(words: &[String]) -> Hint {
    let last = |list| words.iter().rposition(|word| is_among(word, list));
    // "RunToStand" is no run, and "Jump_Idle" no jump.
    let changes = words.iter().any(|word| word == "to");
    match () {
        () if last(LOOPS).is_some() => Hint::Loop,
        () if changes || last(ONE_SHOTS) > last("idle") => Hint::Once,
        () if last(CYCLES).is_some() => Hint::Cycle,
        () if words.last().is_some_and(|word| word.ends_with("ing")) => Hint::Ongoing,
        () => Hint::Nothing,
    }
}

pub fn says(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_among(word, list))
}

/// Names run their words together, as in "slowwalk", but a short stem is found in too many words.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|stem| word.starts_with(stem) || stem.len() > 3 && word.ends_with(stem))
}

/// The words of a name such as "Armature|2H_MeleeAttack", in lower case.
pub fn words(name: &str) -> Vec<String> {
    spaced(name)
        .split(|c: char| !c.is_alphabetic())
        .filter(|it| !it.is_empty())
        .map(String::from)
        .collect()
}

/// In lower case, with a space before each capital that starts a word.
pub fn spaced(name: &str) -> String {
    let mut spaced = String::new();
    let mut was_lower = false;
    for letter in name.chars() {
        spaced.extend((was_lower && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        was_lower = letter.is_lowercase();
    }
    spaced
}
