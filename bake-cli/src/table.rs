//! Lays text out in columns.

use std::fmt;

#[cfg(feature = "cli")]
use comfy_table::{CellAlignment, ColumnConstraint, Table, Width, presets::NOTHING};

/// A longer cell goes on in the next line.
const WIDEST: u16 = 120;

/// A head that starts with `>` is of a right-aligned column. An empty column is left out.
#[cfg(feature = "cli")]
pub fn write<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    heads: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let rows: Vec<[String; N]> = rows.into_iter().collect();
    let used: Vec<usize> = (0..N).filter(|&c| rows.iter().any(|row| !row[c].is_empty())).collect();
    if used.is_empty() {
        return Ok(());
    }
    let mut table = Table::new();
    table.load_preset(NOTHING).set_header(used.iter().map(|&c| heads[c].trim_start_matches('>')));
    table.add_rows(rows.iter().map(|row| used.iter().map(|&c| &row[c])));
    for (column, &c) in table.column_iter_mut().zip(&used) {
        // One very long name should not widen every line.
        column
            .set_padding((0, 2))
            .set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(WIDEST)));
        if heads[c].starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    writeln!(f, "{}", table.trim_fmt())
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

/// A table after a blank line, unless it has no rows.
#[cfg(feature = "cli")]
pub fn section<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    let mut rows = rows.peekable();
    if rows.peek().is_some() {
        writeln!(f)?;
    }
    write(f, heads, rows)
}
