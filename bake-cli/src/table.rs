//! Lays text out in columns.

use std::fmt;

/// A head that starts with `>` is of a right-aligned column. An empty column is left out.
pub fn write<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    heads: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let mut rows: Vec<[String; N]> = rows.into_iter().collect();
    let used: Vec<usize> = (0..N).filter(|&c| rows.iter().any(|row| !row[c].is_empty())).collect();
    if used.is_empty() {
        return Ok(());
    }
    rows.insert(0, heads.map(|head| head.trim_start_matches('>').to_owned()));
    // One very long name should not widen every line.
    let width =
        |c: usize| rows.iter().map(|row| row[c].chars().count()).fold(0, usize::max).min(100);
    let widths: [usize; N] = std::array::from_fn(width);
    for row in &rows {
        let cell = |&c: &usize| match heads[c].starts_with('>') {
            true => format!("{:>1$}", row[c], widths[c]),
            false => format!("{:<1$}", row[c], widths[c]),
        };
        writeln!(f, "{}", used.iter().map(cell).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// A user's text, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}

/// Such as "1 clip" or "2 clips".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
