//! A recording's header, and the sections that follow it.

const MAGIC: &[u8; 8] = b"ANIMBREC";
const VERSION: u32 = 1;
/// The magic, the version, and the checksum of all that follows.
const HEADER_BYTES: usize = 16;

/// Names a kind of section. A reader passes over those that it does not know.
pub(super) type Tag = [u8; 4];

/// What is wrong with a recording.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingProblem {
    /// It is some other kind of file.
    #[error("not an animbake recording; make one with `save_recording` or `animbake run --record`")]
    Foreign,
    /// Its checksum does not match its contents.
    #[error("the recording is damaged or cut short; copy or record it again")]
    Damaged,
    /// It needs a later release.
    #[error("the recording was made by a newer animbake; upgrade")]
    Newer,
    /// Its checksum is right, but its contents break the format.
    #[error("the recording is damaged ({0}); record it again")]
    Malformed(&'static str),
}

/// Sections name each other by their places in the file.
#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    count: u32,
}

impl Writer {
    /// Gives the section's number.
    pub fn push(&mut self, tag: Tag, contents: &[u8]) -> u32 {
        self.bytes.extend(tag);
        self.bytes.extend((contents.len() as u32).to_le_bytes());
        self.bytes.extend(contents);
        self.count += 1;
        self.count - 1
    }

    pub fn finish(self) -> Vec<u8> {
        let checksum = crc32fast::hash(&self.bytes);
        [&MAGIC[..], &VERSION.to_le_bytes(), &checksum.to_le_bytes(), &self.bytes].concat()
    }
}

pub(super) fn sections(file: &[u8]) -> Result<Vec<(Tag, &[u8])>, RecordingProblem> {
    if !file.starts_with(MAGIC) && !MAGIC.starts_with(file) {
        return Err(RecordingProblem::Foreign);
    }
    let (header, mut rest) =
        file.split_at_checked(HEADER_BYTES).ok_or(RecordingProblem::Damaged)?;
    let [version, checksum] =
        bytemuck::pod_read_unaligned::<[u32; 2]>(&header[8..]).map(u32::from_le);
    if version > VERSION {
        return Err(RecordingProblem::Newer);
    }
    if version == 0 || checksum != crc32fast::hash(rest) {
        return Err(RecordingProblem::Damaged);
    }
    let mut sections = Vec::new();
    while !rest.is_empty() {
        let section = rest.split_first_chunk().and_then(|(&tag, after)| {
            let (&length, after) = after.split_first_chunk()?;
            Some((tag, after.split_at_checked(u32::from_le_bytes(length) as usize)?))
        });
        let (tag, (contents, after)) = section.ok_or(RecordingProblem::Damaged)?;
        sections.push((tag, contents));
        rest = after;
    }
    Ok(sections)
}
