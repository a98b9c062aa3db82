//! What a node's name says: the part of the body, the side, and whether it is a real bone.

use std::ops::Range;

use super::humanoid::{Limb, Side};
use crate::names::without_namespace;

/// A word for a part of the body. Rigs disagree on some, which only their neighbours can settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Root,
    /// With a side, the thigh or a bone before it.
    Hip,
    Pelvis,
    Spine,
    Neck,
    Head,
    /// The collar bone or the upper arm.
    Shoulder,
    /// Any bone of an arm.
    Arm,
    /// Any bone of a leg.
    Leg,
    Is(Limb),
}

const VOCABULARY: [(Word, &str); 22] = [
    (Word::Root, "root master reference trajectory"),
    (Word::Hip, "hip"),
    (Word::Pelvis, "hips pelvis"),
    (Word::Spine, "spine chest torso waist abdomen belly thorax ribcage lowerback upperback"),
    (Word::Neck, "neck lowerneck upperneck"),
    (Word::Head, "head"),
    (Word::Shoulder, "shoulder shldr"),
    (Word::Arm, "arm"),
    (Word::Leg, "leg"),
    (Word::Is(Limb::Shoulder), "clavicle clav collar collarbone scapula"),
    (Word::Is(Limb::UpperArm), "upperarm uparm armupper armup humerus"),
    (Word::Is(Limb::LowerArm), "forearm lowerarm lowarm loarm armlower armlow elbow radius"),
    (Word::Is(Limb::Hand), "hand wrist"),
    (Word::Is(Limb::Thumb), "thumb"),
    (Word::Is(Limb::Index), "index pointer"),
    (Word::Is(Limb::Middle), "middle mid"),
    (Word::Is(Limb::Ring), "ring"),
    (Word::Is(Limb::Little), "little pinky pinkie"),
    (Word::Is(Limb::UpperLeg), "thigh upperleg upleg legupper legup femur"),
    (Word::Is(Limb::LowerLeg), "shin calf knee lowerleg lowleg loleg leglower leglow tibia"),
    (Word::Is(Limb::Foot), "foot ankle"),
    (Word::Is(Limb::Toes), "toe toes toebase ball"),
];
const CONTROLS: &str = "ik fk pole target ctrl ctl control mch tweak vis handle effector locator";
const HELPERS: &str = "twist roll share scale corrective bulge";
const TIPS: &str = "end nub tip leaf top site";
const PALMS: &str = "metacarpal carpal palm meta in";
/// Left, then right.
const SIDES: [[&str; 2]; 5] =
    [["left", "right"], ["l", "r"], ["lt", "rt"], ["lf", "rf"], ["lft", "rgt"]];

#[derive(Clone, Copy, Debug, Default)]
pub struct Label {
    pub word: Option<Word>,
    pub side: Option<Side>,
    /// Of a limb's copies, the one that deforms the mesh has the highest, and a control the lowest.
    pub grade: i32,
    /// It shares out a twist or holds a scale, and is no joint of the body.
    pub is_helper: bool,
    /// It only marks where its parent ends.
    pub is_tip: bool,
    /// It lies within the hand, before its finger.
    pub is_palm: bool,
}

impl Label {
    pub fn of(name: &str) -> Self {
        let name = without_namespace(name);
        let (mut side, mut words) = (None, Vec::new());
        for span in spans(name) {
            match side_of(&name[span.clone()]) {
                Some((_, found)) => side = Some(found),
                None => words.push(name[span].to_ascii_lowercase()),
            }
        }
        let has = |list: &str| words.iter().any(|word| is_among(word, list));
        Self {
            word: part_word(&words),
            side,
            grade: i32::from(has("def")) - i32::from(has("org")) - 4 * i32::from(has(CONTROLS)),
            is_helper: has(HELPERS),
            is_tip: has(TIPS),
            is_palm: has(PALMS),
        }
    }
}

/// `text` with each word for left made the word for right, and the other way, in the same case.
pub fn with_sides_exchanged(text: &str) -> String {
    let mut exchanged = text.to_owned();
    for span in spans(text).into_iter().rev() {
        let word = &text[span.clone()];
        let Some((spelling, side)) = side_of(word) else { continue };
        // In `lefthand` it is a side, and in `leftover` it is not.
        let rest = text[span.end..].split(|c: char| !c.is_ascii_lowercase()).next().unwrap_or("");
        if !rest.is_empty() && !is_part(rest) {
            continue;
        }
        let mut other = SIDES[spelling][side.other() as usize].to_owned();
        match word.bytes().filter(u8::is_ascii_uppercase).count() {
            0 => {}
            1 => other[..1].make_ascii_uppercase(),
            _ => other.make_ascii_uppercase(),
        }
        exchanged.replace_range(span, &other);
    }
    exchanged
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// The place of its spelling in [`SIDES`], and its side.
fn side_of(word: &str) -> Option<(usize, Side)> {
    let place = SIDES.as_flattened().iter().position(|known| known.eq_ignore_ascii_case(word))?;
    Some((place / 2, Side::BOTH[place % 2]))
}

fn look_up(word: &str) -> Option<Word> {
    let word = word.strip_suffix("joint").unwrap_or(word);
    VOCABULARY.iter().find(|entry| is_among(word, entry.1)).map(|entry| entry.0)
}

/// The last word for a part decides, as in `LeftHandIndex1`.
fn part_word(words: &[String]) -> Option<Word> {
    let is_finger = |word| matches!(word, Word::Is(limb) if Limb::FINGERS.contains(&limb));
    let (mut found, mut at) = (None, 0);
    while at < words.len() {
        let next = words.get(at + 1).map_or("", String::as_str);
        let joined = look_up(&format!("{}{next}", words[at]));
        // 3ds Max numbers fingers from the thumb: `Finger0`, and `Finger21` for the middle's second.
        let numbered =
            next.get(..1).and_then(|digit| Limb::FINGERS.get(digit.parse::<usize>().ok()?));
        let numbered = numbered.filter(|_| words[at] == "finger" && !found.is_some_and(is_finger));
        let word = joined.or_else(|| look_up(&words[at])).or(numbered.map(|&limb| Word::Is(limb)));
        found = match (found, word) {
            (Some(Word::Is(Limb::Foot | Limb::Toes)), Some(word)) if is_finger(word) => {
                Some(Word::Is(Limb::Toes))
            }
            // `SpineMiddle` is no finger, and `ArmRoot` no root.
            (
                Some(Word::Spine | Word::Neck | Word::Arm | Word::Leg),
                Some(Word::Is(Limb::Middle)),
            )
            | (Some(_), Some(Word::Root))
            | (_, None) => found,
            _ => word,
        };
        at += if joined.is_some() { 2 } else { 1 };
    }
    found
}

/// Where the words and numbers of a name are. `Bip01LFinger0` has `Bip`, `01`, `L`, `Finger`, `0`.
fn spans(name: &str) -> Vec<Range<usize>> {
    let bytes = name.as_bytes();
    let starts_word = |at: usize| {
        let (before, here) = (bytes[at - 1], bytes[at]);
        let lower_follows = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        before.is_ascii_digit() != here.is_ascii_digit()
            || here.is_ascii_uppercase() && (before.is_ascii_lowercase() || lower_follows)
    };
    let mut spans: Vec<Range<usize>> = Vec::new();
    for at in (0..bytes.len()).filter(|&at| bytes[at].is_ascii_alphanumeric()) {
        match spans.last_mut() {
            Some(last) if last.end == at && !starts_word(at) => last.end += 1,
            _ => spans.push(at..at + 1),
        }
    }
    let split = |span: Range<usize>| {
        let middle = span.start + end_of_joined_side(&name[span.clone()].to_ascii_lowercase());
        [span.start..middle, middle..span.end]
    };
    spans.into_iter().flat_map(split).filter(|span| !span.is_empty()).collect()
}

fn is_part(word: &str) -> bool {
    look_up(word).is_some() || is_among(word, "fingers eye")
}

/// Where to split a word that has its side joined on, as `lhand` and `footleft` do; or else 0.
fn end_of_joined_side(word: &str) -> usize {
    let before = ["left", "right", "l", "r"].into_iter().find_map(|side| {
        let rest = word.strip_prefix(side)?;
        (is_part(rest) || side.len() > 1).then_some(side.len())
    });
    let after = || SIDES[0].into_iter().find_map(|side| word.strip_suffix(side));
    before.or_else(|| after().filter(|rest| is_part(rest)).map(str::len)).unwrap_or(0)
}
