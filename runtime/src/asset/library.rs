//! An opened blob.

use std::any::Any;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};

use super::{Clip, Rig};
use crate::blob::{Blob, Storage, graph, schema};
use crate::error::Error;
use crate::names::NameIndex;

/// One rig and its clips, from a blob that was checked once. It is a shared handle, cheap to clone.
///
/// The blob is freed when the library and all its clips are dropped.
///
/// ```
/// use animbake::Library;
///
/// let library = Library::open("../fixtures/baked/humanoid.animblob")?;
/// let rig = library.rig();
/// let walk = library.clip("walk")?;
/// for clip in library.clips() {
///     println!("{} lasts {}", clip.name(), clip.duration());
/// }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Clone)]
pub struct Library(Arc<LibraryData>);

struct LibraryData {
    blob: Arc<Blob>,
    rig: Rig,
    /// Made on first use, so that opening costs nothing for clips that never play.
    clips: Box<[OnceLock<Clip>]>,
    clip_names: NameIndex,
    /// The machine of each graph, made on first use so that all its characters share one definition.
    machines: Box<[MachineCache]>,
}

/// Machines are defined further down, so their type cannot be named here.
type MachineCache = OnceLock<Box<dyn Any + Send + Sync>>;

impl Library {
    /// Reads a blob from a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_file(path.as_ref(), |path| std::fs::read(path))
    }

    /// Maps a file into memory, so that processes share it and the system can page it out.
    ///
    /// # Safety
    ///
    /// Nothing may write to the file or shorten it while the library or any of its clips lives.
    /// Baking again is safe, since the baker renames a new file over the old. But Windows refuses to
    /// replace a file that is in use, so there the bake may fail. For a blob that you bake as you play, use
    /// [`open`](Self::open) or a [`LibraryFile`](crate::LibraryFile).
    #[allow(unsafe_code, reason = "no memory map can stop another process from changing its file")]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self, Error> {
        // SAFETY: the caller promises that the file does not change.
        let map = |path: &Path| unsafe { memmap2::Mmap::map(&std::fs::File::open(path)?) };
        Self::from_file(path.as_ref(), map)
    }

    /// Uses `bytes` in place, such as a `Vec<u8>`, an `Arc<[u8]>` or a `&'static [u8]`.
    ///
    /// They are copied only if they do not start on a multiple of 8, which
    /// [`include_library!`](crate::include_library) sees to. The rows of a blob of format 1 are copied too.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Error> {
        let blob = Blob::load(Storage::new(bytes))?;
        let rig = Rig::new(&blob.sections().rig);
        let clips = blob.sections().clips.iter().map(|_| OnceLock::new()).collect();
        let clip_names = NameIndex::default();
        let machines = blob.sections().graphs.iter().map(|_| OnceLock::new()).collect();
        Ok(Self(Arc::new(LibraryData { blob: Arc::new(blob), rig, clips, clip_names, machines })))
    }

    fn from_file<B: AsRef<[u8]> + Send + Sync + 'static>(
        path: &Path,
        read: impl FnOnce(&Path) -> std::io::Result<B>,
    ) -> Result<Self, Error> {
        // A pipe or a device might never end.
        let bytes = std::fs::metadata(path).and_then(|file| match file.is_file() {
            true => read(path),
            false => Err(std::io::Error::other("it is not a regular file")),
        });
        let bytes = bytes.map_err(|source| Error::Io { path: path.into(), source })?;
        let library = Self::from_bytes(bytes).map_err(|error| match error {
            Error::Blob { problem, .. } => Error::Blob { path: Some(path.into()), problem },
            other => other,
        })?;
        library.0.blob.sections().path.get_or_init(|| path.into());
        Ok(library)
    }

    /// The rig that all its clips animate.
    pub fn rig(&self) -> Rig {
        self.0.rig.clone()
    }

    /// The clip of that name, or an error that suggests the nearest.
    pub fn clip(&self, name: &str) -> Result<Clip, Error> {
        let names = self.0.blob.sections().clips.iter().map(|clip| clip.name.as_str());
        self.find_clip(name).ok_or_else(|| Error::unknown("clip", name, names))
    }

    /// The same, with no search for the nearest name.
    pub fn find_clip(&self, name: &str) -> Option<Clip> {
        let clips = self.0.blob.sections().clips;
        let index = self.0.clip_names.find(name, clips.len(), |index| &clips[index].name)?;
        Some(self.clip_at(index))
    }

    /// Every clip, in the order that they were baked in.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = Clip> {
        (0..self.0.clips.len()).map(|index| self.clip_at(index))
    }

    /// The blob itself.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.blob.bytes()
    }

    /// For `animbake-cli` and `Modifiers::baked`, and outside the compatibility promise.
    #[doc(hidden)]
    pub fn springs(&self) -> &schema::Springs {
        &self.0.blob.sections().springs
    }

    /// The name of each [graph](Self::graph), in the order that they were baked in.
    pub fn graph_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.stored_graphs().iter().map(|graph| graph.name.as_str())
    }

    /// For `animbake-cli`, and outside the compatibility promise.
    #[doc(hidden)]
    pub fn stored_graphs(&self) -> &[Arc<graph::Graph>] {
        &self.0.blob.sections().graphs
    }

    pub(crate) fn machine_cache(&self, graph: usize) -> &MachineCache {
        &self.0.machines[graph]
    }

    pub(crate) fn shared_blob(&self) -> &Arc<Blob> {
        &self.0.blob
    }

    pub(crate) fn clip_at(&self, index: usize) -> Clip {
        let LibraryData { blob, rig, clips, .. } = &*self.0;
        clips[index].get_or_init(|| Clip::new(blob, index, rig, None)).clone()
    }

    pub(crate) fn checksum(&self) -> u32 {
        self.0.blob.checksum()
    }

    pub(crate) fn blob(&self) -> BlobId {
        BlobId(Arc::downgrade(&self.0.blob))
    }
}

/// Tells which clips read a blob, without keeping it alive.
#[derive(Clone, Debug)]
pub(crate) struct BlobId(Weak<Blob>);

impl PartialEq for BlobId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl BlobId {
    pub fn holds(&self, clip: &Clip) -> bool {
        self.0.as_ptr() == Arc::as_ptr(clip.blob())
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Library({} nodes, {} clips)", self.0.rig.node_count(), self.0.clips.len())
    }
}

/// Builds a blob into the program as `include_bytes!` would, and opens it with no copy.
///
/// It gives a `Result<Library, Error>`.
#[macro_export]
macro_rules! include_library {
    ($path:expr $(,)?) => {{
        #[repr(C, align(8))]
        struct Aligned<T: ?Sized>(T);
        static BLOB: &Aligned<[u8]> = &Aligned(*::core::include_bytes!($path));
        $crate::Library::from_bytes(&BLOB.0)
    }};
}
