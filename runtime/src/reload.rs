//! Moves live players and machines from a library to its rebuilt successor.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::asset::{BlobId, Clip, Library, unique_id};
use crate::error::Error;
use crate::machine::{Graph, Machine};
use crate::player::{BlendSpace, Player, Reloads, Subject};

/// A swap of one library for another of the same rig.
///
/// Playbacks move over by clip name, at the same pass and phase, so no event comes of it. The old
/// blob is freed once this is dropped and nothing else holds its library or one of its clips.
pub struct Reload {
    old: Vec<BlobId>,
    new: Library,
    missing: Vec<String>,
    /// What has been made so far, so that what was shared stays shared. Clips go by their ids, and the
    /// others by their addresses, which stay theirs since the old ones are kept here too.
    clips: HashMap<u64, Option<Clip>>,
    spaces: HashMap<usize, (BlendSpace, Option<BlendSpace>)>,
    graphs: HashMap<usize, (Arc<Graph>, Arc<Graph>)>,
    rebaked: HashMap<usize, (Arc<Graph>, Option<Machine>)>,
    reloads: HashMap<usize, (Option<Arc<Reloads>>, Arc<Reloads>)>,
}

impl Reload {
    /// Prepares the swap. It is an error if the rig has changed, since poses would no longer fit.
    pub fn new(old: &Library, new: &Library) -> Result<Self, Error> {
        if old.rig() != new.rig() {
            let why = "the rebuilt library has another rig; spawn its characters again to use it";
            return Err(Error::Invalid(why.into()));
        }
        let missing = old.clips().filter(|clip| successor(new, clip).is_none());
        let missing = missing.map(|clip| clip.name().to_owned()).collect();
        Ok(Self { missing, ..Self::of_blob(old.blob(), new) })
    }

    fn of_blob(old: BlobId, new: &Library) -> Self {
        Self {
            old: vec![old],
            new: new.clone(),
            missing: Vec::new(),
            clips: HashMap::new(),
            spaces: HashMap::new(),
            graphs: HashMap::new(),
            rebaked: HashMap::new(),
            reloads: HashMap::new(),
        }
    }

    /// The clips that the new library lacks, or has turned additive or back. They play on as they were.
    pub fn missing_clips(&self) -> &[String] {
        &self.missing
    }

    /// Moves a player over. Clips of other libraries stay.
    pub fn player(&mut self, player: &mut Player) {
        let has_swapped = player.swap_subjects(|subject| self.subject(subject));
        // A snapshot may have it playing this library's clips, even if it plays none now.
        if has_swapped || player.reloads().is_some() || *player.own_rig() == self.new.rig() {
            let reloads = self.added_to(player.reloads());
            player.set_reloads(reloads);
        }
    }

    /// Moves a machine's states over. Do this to the machine that you clone for new entities, too.
    ///
    /// One from a [graph](Library::graph) takes the new bake of that, and stays in the states that are still there.
    pub fn machine(&mut self, machine: &mut Machine) {
        let rebake = || (machine.graph.clone(), machine.rebaked(&self.old, &self.new));
        match &self.rebaked.entry(Arc::as_ptr(&machine.graph).addr()).or_insert_with(rebake).1 {
            Some(new) => {
                let old = std::mem::replace(machine, new.clone());
                machine.take_place_of(&old);
            }
            None => machine.for_each_layer(|each| each.graph = self.graph(&each.graph)),
        }
    }

    fn added_to(&mut self, earlier: Option<&Arc<Reloads>>) -> Arc<Reloads> {
        let address = earlier.map_or(0, |earlier| Arc::as_ptr(earlier).addr());
        let (_, reloads) = self.reloads.entry(address).or_insert_with(|| {
            let count = earlier.map_or(0, |earlier| earlier.count) + 1;
            let kept = earlier.iter().flat_map(|earlier| &earlier.replaced);
            let kept = kept.filter(|(blob, ..)| blob.is_alive() && !self.old.contains(blob));
            let kept = kept.map(|(blob, when, next)| {
                let latest = if self.old.contains(&next.blob()) { &self.new } else { next };
                (blob.clone(), *when, latest.clone())
            });
            let added = self.old.iter().map(|blob| (blob.clone(), count, self.new.clone()));
            (earlier.cloned(), Arc::new(Reloads { count, replaced: kept.chain(added).collect() }))
        });
        reloads.clone()
    }

    fn graph(&mut self, old: &Arc<Graph>) -> Arc<Graph> {
        let address = Arc::as_ptr(old).addr();
        if let Some((_, new)) = self.graphs.get(&address) {
            return new.clone();
        }
        let mut graph = Graph::clone(old);
        graph.revision = unique_id();
        // The new blob lacks its graph, but a later one may have that again.
        if let Some(origin) = graph.origin.as_mut().filter(|own| self.old.contains(&own.blob)) {
            origin.blob = self.new.blob();
        }
        for playback in graph.playbacks() {
            self.subject(&playback.subject).into_iter().for_each(|new| playback.swap(new));
        }
        for database in graph.databases_mut() {
            let is_old = self.old.iter().any(|blob| blob.holds(database.any_clip()));
            if let (true, Ok(new)) = (is_old, self.new.motion_database(database.name())) {
                *database = new;
            }
        }
        let new = Arc::new(graph);
        self.graphs.insert(address, (old.clone(), new.clone()));
        new
    }

    fn subject(&mut self, subject: &Subject) -> Option<Subject> {
        match subject {
            Subject::Clip(clip) => self.clip(clip).map(Subject::Clip),
            Subject::Space(space) => self.space(space).map(Subject::Space),
        }
    }

    fn clip(&mut self, clip: &Clip) -> Option<Clip> {
        if !self.old.iter().any(|blob| blob.holds(clip)) {
            return None;
        }
        if let Some(new) = self.clips.get(&clip.data().id()) {
            return new.clone();
        }
        let new = successor(&self.new, clip).and_then(|new| match clip.retarget() {
            Some(retarget) => retarget.clip(&new).ok(),
            None => Some(new),
        });
        self.clips.insert(clip.data().id(), new.clone());
        new
    }

    fn space(&mut self, space: &BlendSpace) -> Option<BlendSpace> {
        if let Some((_, new)) = self.spaces.get(&space.address()) {
            return new.clone();
        }
        let has_old = space.clips().any(|clip| self.clip(clip).is_some());
        let swap = |clip: &Clip| self.clip(clip).unwrap_or(clip.clone());
        let new = has_old.then(|| space.with_clips(swap).ok()).flatten();
        self.spaces.insert(space.address(), (space.clone(), new.clone()));
        new
    }
}

/// Puts players back as a snapshot has them, but on the clips that have been reloaded since.
#[derive(Default)]
pub(crate) struct Rewind(Vec<Reload>);

impl Rewind {
    #[inline]
    pub fn player(&mut self, player: &mut Player, copy: &Player) {
        let known = copy.reloads().map_or(0, |reloads| reloads.count);
        let reloads = player.reloads().filter(|reloads| reloads.count > known).cloned();
        player.clone_from(copy);
        let Some(reloads) = reloads else { return };
        for (old, _, new) in reloads.replaced.iter().filter(|(_, when, _)| *when > known) {
            let is_this = |own: &Reload| own.old[0] == *old && own.new.blob() == new.blob();
            let place = self.0.iter().position(is_this).unwrap_or_else(|| {
                self.0.push(Reload::of_blob(old.clone(), new));
                self.0.len() - 1
            });
            player.swap_subjects(|subject| self.0[place].subject(subject));
        }
        player.set_reloads(reloads);
    }
}

fn successor(library: &Library, clip: &Clip) -> Option<Clip> {
    library.find_clip(clip.name()).filter(|new| new.is_additive() == clip.is_additive())
}

impl std::fmt::Debug for Reload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reload").field("missing", &self.missing).finish_non_exhaustive()
    }
}

/// A library that follows its file, as `animbake build --watch` rebuilds it.
///
/// ```
/// use animbake::{LibraryFile, Player};
///
/// let mut file = LibraryFile::open("../fixtures/baked/humanoid.animblob")?;
/// let mut player = Player::new(file.library().clip("walk")?);
/// // Each frame:
/// if let Some(mut reload) = file.poll()? {
///     reload.player(&mut player);
/// }
/// # Ok::<(), animbake::Error>(())
/// ```
#[derive(Debug)]
pub struct LibraryFile {
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
    library: Library,
    /// Versions that something still plays, such as a clip that the next one lacked.
    earlier: Vec<BlobId>,
}

impl LibraryFile {
    /// Reads the blob at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        // Stamped first, so that a change during the read is seen by the next poll.
        Ok(Self { stamp: stamp(&path), library: Library::open(&path)?, path, earlier: Vec::new() })
    }

    /// The latest library that was good.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// Looks at the file's time and size, and reads it again if they have changed.
    ///
    /// A bad blob or a changed rig is an error, given once, and the library stays as it was.
    pub fn poll(&mut self) -> Result<Option<Reload>, Error> {
        let stamp = stamp(&self.path);
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return Ok(None);
        }
        let new = Library::open(&self.path)?;
        if new.as_bytes() == self.library.as_bytes() {
            return Ok(None);
        }
        let named = |error| Error::Invalid(format!("{}: {error}", self.path.display()));
        let reload = Reload::new(&self.library, &new).map_err(named)?;
        self.earlier.retain(BlobId::is_alive);
        self.earlier.push(std::mem::replace(&mut self.library, new).blob());
        Ok(Some(Reload { old: self.earlier.clone(), ..reload }))
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let file = std::fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}
