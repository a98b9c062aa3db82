//! A manifest's bytes as TOML text, however Windows saved them.

use std::io::Read;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::Error;
use crate::toml_text::{self, Text};

const MAX_BYTES: u64 = 16 << 20;
const PATH_KEYS: [&str; 6] =
    ["source", "output", "clip-files", "bone-map", "buffer-roots", "graphs"];

pub fn read(path: &Path) -> Result<Text, Error> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read the manifest", path, cause))?;
    decode(path, &bytes)
}

/// From the contents of `path`.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<Text, Error> {
    if bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{") {
        let cause = "not a TOML manifest; to bake one glTF file, use `animbake bake`";
        return Err(Error::input(path, cause));
    }
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::input(path, "a manifest may hold 16 MiB; list files by glob"));
    }
    Ok(Text::new(path, straighten_paths(toml_text::decode(path, bytes)?)))
}

/// Turns the backslashes of paths into slashes. To TOML, `"art\fox.glb"` holds a form feed and
/// `"art\hero.glb"` is an error, so the paths are found in a copy that has no backslash.
fn straighten_paths(text: String) -> String {
    if !text.contains('\\') {
        return text;
    }
    let copy = text.replace("\\\\", "//").replace("\\\"", "/\"").replace('\\', "/");
    let mut spans = Vec::new();
    // A quote escaped in some other string breaks the copy's line, but not the lines of paths.
    for table in DeTable::parse_recoverable(&copy).0.get_ref().values() {
        for table in items(table).iter().filter_map(|table| table.get_ref().as_table()) {
            let paths = table.iter().filter(|(key, _)| PATH_KEYS.contains(&&**key.get_ref()));
            let paths = paths.flat_map(|(_, value)| items(value));
            spans.extend(paths.filter(|path| path.get_ref().is_str()).map(|path| path.span()));
        }
    }
    spans.sort_by_key(|span| span.start);
    let (mut straight, mut done) = (String::new(), 0);
    for span in spans {
        straight += &text[done..span.start];
        straight += &with_slashes(&text[span.clone()]);
        done = span.end;
    }
    straight + &text[done..]
}

/// An array's items, or the one value.
pub fn items<'a, 'i>(value: &'a toml::Spanned<DeValue<'i>>) -> &'a [toml::Spanned<DeValue<'i>>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

/// Keeps only the escapes of code points, such as `\u00e9`, which programs write.
fn with_slashes(quoted: &str) -> String {
    if quoted.starts_with('\'') {
        return quoted.replace('\\', "/");
    }
    // Two backslashes are one separator, unless they open `\\server\share` as it was pasted.
    let pasted_share = quoted.starts_with("\"\\\\") && !quoted.starts_with("\"\\\\\\");
    let quoted = quoted.replacen("\\\\", "//", pasted_share.into()).replace("\\\\", "/");
    let mut pieces = quoted.split('\\');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |path, piece| {
        let digits = piece.strip_prefix('u').and_then(|rest| rest.get(..4));
        let escape = digits.is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()));
        path + if escape { "\\" } else { "/" } + piece
    })
}
