//! The blob: its container, schema, validation and writer. `docs/format.md` specifies it.

mod container;
mod format_1;
pub mod graph;
pub(crate) mod layout;
pub(crate) mod matching;
pub(crate) mod schema;
mod storage;
mod validate;
pub mod write;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rkyv::api::high::HighValidator;
use rkyv::rend::u32_le;
use rkyv::{Archived, bytecheck::CheckBytes, rancor::Failure};

use crate::error::BlobProblem;
use container::Tag;
pub(crate) use storage::Storage;

/// A blob's sections, read in place. Each list but `clips`, `graphs` and `databases` is empty or has one entry a clip.
pub(crate) struct Sections<'a> {
    pub rig: schema::Rig,
    pub clips: &'a [schema::ArchivedClip],
    /// Each clip's rows, side by side so that finding them takes no line of the cache for each clip.
    pub rows: Box<[Cow<'a, [u32_le]>]>,
    pub marks: &'a [schema::ArchivedMarks],
    pub travels: &'a [schema::ArchivedTravel],
    pub reports: &'a [schema::ArchivedReport],
    pub gaits: &'a [schema::ArchivedGait],
    pub springs: schema::Springs,
    pub graphs: Vec<Arc<graph::Graph>>,
    /// The file that it was opened from, for a recording to name.
    pub path: OnceLock<PathBuf>,
    pub databases: &'a [matching::ArchivedDatabase],
}

self_cell::self_cell!(
    /// Bytes that have passed every check, so that no index in them is out of range.
    pub(crate) struct Blob {
        owner: Storage,
        #[covariant]
        dependent: Sections,
    }
);

impl Blob {
    pub fn load(storage: Storage) -> Result<Self, BlobProblem> {
        Self::try_new(storage, |storage| {
            let table = container::Table::read(storage.bytes())?;
            let missing = BlobProblem::Malformed("it has no rig");
            let rig = archive::<schema::ArchivedRig>(table.section(Tag::RIG).ok_or(missing)?)?;
            let clips = list::<schema::Clip>(table.section(Tag::CLIPS))?;
            let springs = table.section(Tag::SPRINGS).map(archive::<schema::ArchivedSprings>);
            let graphs = table.section(Tag::GRAPHS).map(archive::<Archived<Vec<graph::Graph>>>);
            let graphs: Vec<graph::Graph> = graphs.transpose()?.map(owned).unwrap_or_default();
            let mut sections = Sections {
                graphs: graphs.into_iter().map(Arc::new).collect(),
                springs: springs.transpose()?.map(owned).unwrap_or_default(),
                rig: rkyv::deserialize::<_, Failure>(rig).map_err(|_| BROKEN_ARCHIVE)?,
                clips,
                databases: list::<matching::Database>(table.section(Tag::DATABASES))?,
                rows: Box::default(),
                path: OnceLock::new(),
                marks: list::<schema::Marks>(table.section(Tag::MARKS))?,
                travels: list::<schema::Travel>(table.section(Tag::TRAVELS))?,
                reports: list::<schema::Report>(table.section(Tag::REPORTS))?,
                gaits: list::<schema::Gait>(table.section(Tag::GAITS))?,
            };
            validate::sections(&sections).map_err(BlobProblem::Malformed)?;
            // Last, since working out a row takes room for each channel that its clip claims.
            let version = container::version(storage.bytes());
            let rows = clips.iter().map(|clip| rows(clip, version).map_err(BlobProblem::Malformed));
            sections.rows = rows.collect::<Result<_, _>>()?;
            Ok(sections)
        })
    }

    #[inline]
    pub fn sections(&self) -> &Sections<'_> {
        self.borrow_dependent()
    }

    pub fn checksum(&self) -> u32 {
        container::stored_checksum(self.bytes())
    }

    pub fn bytes(&self) -> &[u8] {
        self.borrow_owner().bytes()
    }
}

/// A clip's rows in today's format, checked.
fn rows(clip: &schema::ArchivedClip, version: u32) -> Result<Cow<'_, [u32_le]>, &'static str> {
    let rows = match version {
        1 => Cow::Owned(format_1::repack(clip).ok_or(validate::WRONG_LENGTH)?),
        _ => Cow::Borrowed(clip.rows.as_slice()),
    };
    validate::rows(clip, &rows).map(|()| rows)
}

const BROKEN_ARCHIVE: BlobProblem = BlobProblem::Malformed("a section is not a valid archive");

fn archive<T>(bytes: &[u8]) -> Result<&T, BlobProblem>
where
    T: rkyv::Portable + for<'a> CheckBytes<HighValidator<'a, Failure>>,
{
    rkyv::access::<T, Failure>(bytes).map_err(|_| BROKEN_ARCHIVE)
}

/// The owned form of something archived.
pub(crate) fn owned<T>(archived: &T::Archived) -> T
where
    T: rkyv::Archive + Default,
    T::Archived: rkyv::Deserialize<T, rkyv::api::high::HighDeserializer<Failure>>,
{
    // Only a size past `isize::MAX` fails, and the whole blob is smaller than that.
    rkyv::deserialize::<T, Failure>(archived).unwrap_or_default()
}

fn list<T: rkyv::Archive>(section: Option<&[u8]>) -> Result<&[T::Archived], BlobProblem>
where
    Archived<Vec<T>>: for<'a> CheckBytes<HighValidator<'a, Failure>>,
{
    section.map_or(Ok(&[]), |bytes| Ok(archive::<Archived<Vec<T>>>(bytes)?.as_slice()))
}
