//! Writes names and paths so that a manifest reads them back as they were.

use std::fmt::Write;

/// A TOML string on one line, which also serves as a key.
///
/// It escapes by code point alone, since in a path any other backslash is taken for a separator.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        if matches!(letter, '"' | '\\') || letter.is_control() {
            let _ = write!(quoted, "\\u{:04X}", u32::from(letter));
        } else {
            quoted.push(letter);
        }
    }
    quoted + "\""
}
