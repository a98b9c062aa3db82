//! Text that is revealed character by character.

use std::fmt;
use std::sync::Arc;

use super::value::Value;

/// A string as a tweened value. It is shared, so tweening it allocates nothing.
///
/// What both ends begin with stays. The rest of the new text is typed out a `char` at a time, or,
/// if it has no more, the rest of the old text is erased.
#[derive(Clone, Default)]
pub struct Text {
    whole: Arc<str>,
    shown: usize,
}

impl Text {
    /// The text that is being typed or erased, and where that part of it begins.
    fn changing<'a>(&'a self, to: &'a Self) -> (&'a Self, usize) {
        let common = self.chars().zip(to.chars()).take_while(|(a, b)| a == b);
        let common = common.map(|(c, _)| c.len_utf8()).sum();
        (if to.shown > common { to } else { self }, common)
    }
}

impl Value for Text {
    fn towards(&self, to: &Self, amount: f32) -> Self {
        let (text, common) = self.changing(to);
        let count = text[common..].chars().count();
        let done = ((count as f32 * amount) as usize).min(count);
        let kept = if to.shown > common { done } else { count - done };
        let bytes: usize = text[common..].chars().take(kept).map(char::len_utf8).sum();
        Self { whole: text.whole.clone(), shown: common + bytes }
    }

    /// In characters typed or erased.
    fn distance(&self, to: &Self) -> Option<f32> {
        let (text, common) = self.changing(to);
        Some(text[common..].chars().count() as f32)
    }
}

impl std::ops::Deref for Text {
    type Target = str;
    fn deref(&self) -> &str {
        &self.whole[..self.shown]
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        Self { whole: text.into(), shown: text.len() }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}
