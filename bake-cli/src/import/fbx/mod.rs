//! Reads an FBX file, binary or ASCII, in metres with Y up.

mod channels;
mod drivers;
mod ending;
mod knots;
mod load;
mod meshes;
mod nodes;
mod sampling;
mod shapes;
mod span;
mod takes;
mod tracks;
mod unread;

use super::Scene;
use super::model::Model;
use crate::Error;
use load::load;

/// The scene in `bytes`. No other file is opened.
pub fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Scene, Error> {
    let file = load(bytes, false)?;
    let (mut scene, places) = nodes::read(&file)?;
    scene.skins = nodes::skins(&file, &places)?;
    let properties;
    (scene.tracks, properties) = tracks::find(&file);
    scene.clips = takes::read(&file, &channels::Channels::new(&file, &places, &scene, properties))?;
    warnings.extend(unread::motion(&file));
    warnings.extend(unread::damage(&file, &scene));
    Ok(scene)
}

/// The meshes in `bytes`.
pub fn read_model(bytes: &[u8]) -> Result<Model, Error> {
    let file = load(bytes, true)?;
    let (scene, places) = nodes::read(&file)?;
    let mut model = Model::new(scene.nodes);
    meshes::read(&file, &places, &mut model)?;
    Ok(model)
}
