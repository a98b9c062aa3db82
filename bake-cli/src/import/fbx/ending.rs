//! Tells whether a file is whole. ufbx takes the end of a text as closing whatever is open, and misses
//! no section, so a cut file would lose its animation in silence.

use memchr::memmem;

/// The last bytes of a binary file.
const SEAL: &[u8] = b"\xf8\x5a\x8c\x6a\xde\xf5\xd9\x7e\xec\xe9\x0c\xe3\x75\x8f\x29\x0b";

/// What the end of `bytes` lacks, if anything. `file` is what ufbx made of them.
pub fn missing(bytes: &[u8], file: &ufbx::Scene) -> Option<String> {
    if file.metadata.ascii {
        return missing_text(bytes, file);
    }
    // Not every writer has a footer.
    let has_footer = file.metadata.exporter != ufbx::Exporter::Unknown;
    (has_footer && memmem::rfind(bytes, SEAL).is_none()).then(|| "the end of its footer".into())
}

fn missing_text(text: &[u8], file: &ufbx::Scene) -> Option<String> {
    let Some(sections) = sections(text) else { return Some("the rest of its last section".into()) };
    let by_sdk = file.metadata.exporter == ufbx::Exporter::FbxSdk;
    // Other writers leave out the sections that hold nothing.
    let last = match file.metadata.version {
        ..6000 if by_sdk => "Settings",
        6000..7000 if by_sdk => "Version5",
        ..7000 => "Takes",
        _ if by_sdk && !file.anim_stacks.is_empty() => "Takes",
        _ => "Connections",
    };
    (!sections.contains(&last.as_bytes())).then(|| format!("its `{last}` section"))
}

/// The names at the top level. `None` if the text ends before a section does.
fn sections(text: &[u8]) -> Option<Vec<&[u8]>> {
    let mut names = Vec::new();
    let mut depth = 0_i64;
    let mut in_quotes = false;
    let mut in_comment = false;
    let mut word_start = 0;
    let mut last = b'}';
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' => in_comment = false,
            _ if in_comment => {}
            b'"' => in_quotes = !in_quotes,
            _ if in_quotes => {}
            b';' => in_comment = true,
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b':' if depth == 0 => names.push(&text[word_start..at]),
            _ => {}
        }
        if !byte.is_ascii_alphanumeric() {
            word_start = at + 1;
        }
        if byte > b' ' && !in_comment {
            last = byte;
        }
    }
    let ends_in_a_name = last == b':' || last.is_ascii_alphabetic();
    (depth <= 0 && !in_quotes && !ends_in_a_name).then_some(names)
}
