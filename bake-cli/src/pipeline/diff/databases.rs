//! Compares two blobs' motion databases.

use animbake::Library;
use animbake::write::Database;

use super::difference::{Difference, Kind, Subject};

/// Takes' motion is compared with their clips, so this looks at what a graph or a later bake may change.
pub fn compare(libraries: [&Library; 2], found: &mut Vec<Difference>) {
    let [old, new] =
        libraries.map(|own| Vec::from_iter(own.motion_databases().map(|it| it.to_stored())));
    for new in &new {
        // One that comes or goes does so with its graph's state.
        let Some(old) = old.iter().find(|old| old.name == new.name) else { continue };
        let [old_frames, new_frames] = [(old, libraries[0]), (new, libraries[1])].map(frames);
        let what = match () {
            () if old_frames != new_frames => "has other frames",
            () if old.tags != new.tags || tagged(old) != tagged(new) => "has other tags",
            () if !are_weighed_alike(old, new) => "has other nodes or weights",
            () => continue,
        };
        found.push(Difference::new(Kind::Changed, Subject::MotionDatabase, &new.name, what));
    }
}

/// The clip, the first frame and the count of each span.
fn frames((database, library): (&Database, &Library)) -> Vec<(String, u32, u32)> {
    let clips = Vec::from_iter(library.clips());
    let spans = database.spans.iter();
    spans
        .map(|span| (clips[span.clip as usize].name().to_owned(), span.offset, span.count))
        .collect()
}

/// Whether each frame has each tag.
fn tagged(database: &Database) -> Vec<bool> {
    let of_row = |&row: &u32| {
        let pairs = row as usize / 8 * database.scales.len() / 2 + Database::TAGS / 2;
        let pairs = &database.blocks[pairs..][..database.tags.len()];
        pairs.iter().map(move |pair| pair[2 * (row as usize % 8)] > 0)
    };
    database.rows.iter().flat_map(of_row).collect()
}

fn are_weighed_alike(old: &Database, new: &Database) -> bool {
    let tags = Database::TAGS..Database::TAGS + 2 * old.tags.len();
    let is_near = |a: f32, b: f32| (a - b).abs() <= 1e-3 * a.abs();
    let mut features = (0..old.scales.len()).filter(|feature| !tags.contains(feature));
    old.nodes == new.nodes
        && old.scales.len() == new.scales.len()
        && features.all(|own| is_near(old.scales[own][0] / old.unit, new.scales[own][0] / new.unit))
}
