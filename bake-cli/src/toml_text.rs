//! A TOML file's text, which gives each fault its line and each unknown word the nearest known one.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::import::decode_text;
use crate::{Error, ErrorKind};

pub(crate) struct Text {
    path: PathBuf,
    pub toml: String,
    line_starts: Vec<usize>,
}

/// The contents of `path`, however Windows saved them.
pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    let text = decode_text(bytes).map_err(|fault| {
        Error::new(ErrorKind::Input, format_args!("{}:{}: {fault}", path.display(), fault.line))
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

impl Text {
    pub fn new(path: &Path, toml: String) -> Self {
        let line_starts = toml.match_indices('\n').map(|(at, _)| at + 1).collect();
        Self { path: path.to_owned(), toml, line_starts }
    }

    pub fn line(&self, span: Range<usize>) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start) + 1
    }

    /// `remark`, after the file and the line.
    pub fn at(&self, span: Range<usize>, remark: impl Display) -> String {
        format!("{}:{}: {remark}", self.path.display(), self.line(span))
    }

    pub fn error(&self, span: Range<usize>, cause: impl Display) -> Error {
        Error::new(ErrorKind::Input, self.at(span, cause))
    }

    /// Rewords a parser's `message`. `more_keys` are also allowed where it arose.
    pub fn fault(&self, span: Range<usize>, message: &str, more_keys: &[&str]) -> Error {
        let listed = |expected| str::split(expected, '`').skip(1).step_by(2);
        if let Some((key, expected)) = unknown_key(message) {
            let known = listed(expected).chain(more_keys.iter().copied());
            return self.error(span, unknown("key", key, known));
        }
        if let Some((value, expected)) = about(message, "unknown variant `") {
            let known = listed(expected).filter(|known| !known.contains(char::is_uppercase));
            return self.error(span, unknown("value", value, known));
        }
        let message = (message.replace("missing field", "missing key"))
            .replace("struct ", "a table of ")
            .replace("a sequence", "a list")
            .replace("a map", "a table");
        let line = self.toml.lines().nth(self.line(span.clone()) - 1).unwrap_or_default();
        let line: String = line.trim_ascii().chars().filter(|c| !c.is_control()).take(80).collect();
        // Word processors and web pages put in characters that look right.
        let hint = match () {
            () if line.contains('\u{a0}') => "; retype its no-break space as a plain one",
            () if line.contains(['“', '”', '‘', '’']) => {
                "; retype its curly quotes as plain ones"
            }
            () => "",
        };
        match line.is_empty() {
            true => self.error(span, message),
            false => self.error(span, format_args!("{message}, in `{line}`{hint}")),
        }
    }
}

/// The key that a parser's message says is unknown, and the list of those that it expected.
pub(crate) fn unknown_key(message: &str) -> Option<(&str, &str)> {
    about(message, "unknown field `")
}

fn about<'a>(message: &'a str, opening: &str) -> Option<(&'a str, &'a str)> {
    message.strip_prefix(opening)?.rsplit_once("`, expected ")
}

pub(crate) fn unknown<'a>(kind: &str, word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.collect();
    let wanted = word.to_lowercase().replace('_', "-");
    // One slip of the fingers counts as alike even in a short word.
    let slip =
        |known: &str| f64::from(strsim::osa_distance(known, &wanted) == 1 && known.len() > 2);
    let likeness = |known: &str| strsim::jaro_winkler(known, &wanted) + slip(known);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(near) if likeness(near) > 0.8 => {
            format!("unknown {kind} `{word}`; did you mean `{near}`?")
        }
        _ => format!("unknown {kind} `{word}`; use one of `{}`", known.join("`, `")),
    }
}
