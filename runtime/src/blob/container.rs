//! The header and the table of sections, which stay readable whatever rkyv does.

use crate::error::BlobProblem;

pub(super) const ALIGNMENT: usize = 8;
/// rkyv's offsets are 32 bits wide and signed.
pub(super) const MAX_BYTES: usize = i32::MAX as usize - 64;

const MAGIC: &[u8; 8] = b"ANIMBLOB";
const VERSION: u32 = 2;
const HEADER_BYTES: usize = 24;
const ENTRY_BYTES: usize = 16;
const CHECKSUM_AT: usize = 12;
const REQUIRED: u32 = 1;

/// Names a section.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Tag([u8; 4]);

impl Tag {
    pub const RIG: Self = Self(*b"RIG_");
    pub const CLIPS: Self = Self(*b"CLIP");
    pub const MARKS: Self = Self(*b"MARK");
    pub const TRAVELS: Self = Self(*b"ROOT");
    pub const REPORTS: Self = Self(*b"BAKE");
    pub const GAITS: Self = Self(*b"GAIT");
    pub const SPRINGS: Self = Self(*b"SPRG");
    pub const GRAPHS: Self = Self(*b"GRPH");
    pub const DATABASES: Self = Self(*b"MTCH");
    const KNOWN: [Self; 9] = [
        Self::RIG,
        Self::CLIPS,
        Self::MARKS,
        Self::TRAVELS,
        Self::REPORTS,
        Self::GAITS,
        Self::SPRINGS,
        Self::GRAPHS,
        Self::DATABASES,
    ];
    /// A reader that skipped one of these would play wrongly.
    const REQUIRED: [Self; 4] = [Self::RIG, Self::CLIPS, Self::MARKS, Self::TRAVELS];
}

/// The sections that this version knows, in the order of `Tag::KNOWN`.
pub(super) struct Table<'a>([Option<&'a [u8]>; Tag::KNOWN.len()]);

impl<'a> Table<'a> {
    pub fn read(blob: &'a [u8]) -> Result<Self, BlobProblem> {
        let count = check_header(blob)?;
        let outside = || BlobProblem::Malformed("a section lies outside the blob");
        let (entries, _) = blob[HEADER_BYTES..].as_chunks::<ENTRY_BYTES>();
        let mut table = Self(Default::default());
        for entry in entries.get(..count).ok_or_else(outside)? {
            let (start, length) = (word(entry, 8) as usize, word(entry, 12) as usize);
            let bytes =
                blob.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(outside)?;
            match Tag::KNOWN.iter().position(|tag| entry.starts_with(&tag.0)) {
                Some(known) if table.0[known].is_none() => table.0[known] = Some(bytes),
                Some(_) => return Err(BlobProblem::Malformed("a section appears twice")),
                None if word(entry, 4) & REQUIRED != 0 => return Err(BlobProblem::Newer),
                None => {}
            }
        }
        Ok(table)
    }

    pub fn section(&self, tag: Tag) -> Option<&'a [u8]> {
        self.0[Tag::KNOWN.iter().position(|known| *known == tag)?]
    }
}

/// The format of a blob whose table has been read.
pub(super) fn version(blob: &[u8]) -> u32 {
    word(blob, 8)
}

/// Returns the number of sections.
fn check_header(blob: &[u8]) -> Result<usize, BlobProblem> {
    if blob.starts_with(b"version https://git-lfs") {
        return Err(BlobProblem::LfsPointer);
    }
    if !blob.starts_with(MAGIC) && !MAGIC.starts_with(blob) {
        return Err(BlobProblem::Foreign);
    }
    if blob.len() < HEADER_BYTES {
        return Err(BlobProblem::Truncated);
    }
    let (version, length) = (word(blob, 8), word(blob, 16) as usize);
    if version > VERSION {
        return Err(BlobProblem::Newer);
    }
    if blob.len() < length {
        return Err(BlobProblem::Truncated);
    }
    let fits = version > 0 && blob.len() == length && length <= MAX_BYTES;
    if !fits || stored_checksum(blob) != checksum(blob) {
        return Err(BlobProblem::Damaged);
    }
    Ok(word(blob, 20) as usize)
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}

pub(super) fn stored_checksum(blob: &[u8]) -> u32 {
    word(blob, CHECKSUM_AT)
}

fn checksum(blob: &[u8]) -> u32 {
    crc32fast::hash(&blob[CHECKSUM_AT + 4..])
}

/// Joins `sections` into a blob, or gives `None` if it would be too long.
pub(super) fn assemble(sections: &[(Tag, impl AsRef<[u8]>)]) -> Option<Vec<u8>> {
    let mut blob = vec![0; HEADER_BYTES + ENTRY_BYTES * sections.len()];
    let put = |blob: &mut [u8], at: usize, value: u32| {
        blob[at..at + 4].copy_from_slice(&value.to_le_bytes());
    };
    for (index, (tag, bytes)) in sections.iter().enumerate() {
        let (entry, bytes) = (HEADER_BYTES + ENTRY_BYTES * index, bytes.as_ref());
        let start = blob.len().next_multiple_of(ALIGNMENT);
        blob[entry..entry + 4].copy_from_slice(&tag.0);
        put(&mut blob, entry + 4, if Tag::REQUIRED.contains(tag) { REQUIRED } else { 0 });
        put(&mut blob, entry + 8, start as u32);
        put(&mut blob, entry + 12, bytes.len() as u32);
        blob.resize(start, 0);
        blob.extend_from_slice(bytes);
    }
    let length = Some(blob.len()).filter(|length| *length <= MAX_BYTES)?;
    blob[..8].copy_from_slice(MAGIC);
    put(&mut blob, 8, VERSION);
    put(&mut blob, 16, length as u32);
    put(&mut blob, 20, sections.len() as u32);
    let sum = checksum(&blob);
    put(&mut blob, CHECKSUM_AT, sum);
    Some(blob)
}
