//! Writes the rule that tells Make or Ninja which files a blob was baked from.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::refuse;

/// Make takes these for wildcards, unless they follow a backslash, which Ninja would keep.
const WILDCARDS: [char; 3] = ['[', '*', '?'];
/// Ninja ends a path at these, and has no way to escape them.
const NINJA_SEPARATORS: [char; 9] = ['\'', '"', '`', '&', '^', '<', '>', '*', '?'];

/// A rule that says `target` depends on `inputs`.
///
/// Under Make it is written for Make. Otherwise it is one that both read alike.
pub(crate) fn depfile(target: &Path, inputs: &[PathBuf]) -> Result<String, Error> {
    let is_for_make = std::env::var_os("MAKELEVEL").is_some();
    let inputs = inputs.iter().map(|input| escape(input, is_for_make));
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
    // In a target, `%` would make a pattern of the rule.
    let as_target = |name: &str| if is_for_make { name.replace('%', "\\%") } else { name.into() };
    let target = as_target(&escape(target, is_for_make)?);
    // With an empty rule of its own, an input that is gone makes Make bake again, and not stop.
    let empty_rules: String =
        inputs.iter().map(|input| format!("{}:\n", as_target(input))).collect();
    Ok(format!("{target}: {}\n{empty_rules}", inputs.join(" ")))
}

fn escape(path: &Path, is_for_make: bool) -> Result<String, Error> {
    let unwritable = |c: char| c.is_control() || ";|=".contains(c) || c == '\\' && !cfg!(windows);
    // To Make, `~a` is a home folder and `a(b)` a member of an archive.
    let is_plain =
        |name: &&str| !name.contains(unwritable) && !name.starts_with('~') && !name.ends_with(')');
    let Some(name) = path.to_str().filter(is_plain) else {
        refuse!("{path:?} cannot be written in a depfile; rename it");
    };
    if !is_for_make && (name.contains(NINJA_SEPARATORS) || matches_another_file(name)) {
        refuse!(
            "{path:?} cannot be written in a depfile that both Ninja and Make read; \
             rename it, or run this command from Make"
        );
    }
    let mut escaped = String::new();
    for c in name.chars() {
        match c {
            '\\' => escaped.push('/'),
            '$' => escaped.push_str("$$"),
            ' ' | '#' => escaped.extend(['\\', c]),
            ':' if !cfg!(windows) => escaped.extend(['\\', c]),
            _ if is_for_make && WILDCARDS.contains(&c) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    Ok(escaped)
}

/// Make takes a wildcard that matches nothing as it stands.
fn matches_another_file(name: &str) -> bool {
    name.contains(WILDCARDS) && glob::glob(name).is_ok_and(|mut found| found.next().is_some())
}
