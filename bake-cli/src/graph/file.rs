//! One graph file, from its bytes to its stored form.

use std::path::Path;

use animbake::Library;
use animbake::stored_graph::{self as stored, Mode};

use super::forms::Word;
use super::layers::USUAL_FADE;
use super::machines::Written;
use super::scope::{Scope, unknown};
use super::{layers, lint, machines, matching, modifiers, states, written};
use crate::Error;
use crate::bake::matching::Matching;
use crate::import::Importer;
use crate::toml_text::{self, Text};

const MOST_BYTES: usize = 16 << 20;

/// A file that is sound TOML with known keys. Its names have yet to be checked.
pub(crate) struct GraphFile {
    pub name: String,
    text: Text,
    written: written::Graph,
}

impl GraphFile {
    pub fn read_all(importer: &Importer, paths: &[impl AsRef<Path>]) -> Result<Vec<Self>, Error> {
        let mut files: Vec<Self> = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let file = Self::parse(path, &importer.contents(path)?)?;
            if files.iter().any(|own| own.name == file.name) {
                let cause = "a graph is named after its file, up to the first dot; rename one";
                return Err(
                    file.fault(format_args!("two graphs are named {:?}: {cause}", file.name))
                );
            }
            files.push(file);
        }
        Ok(files)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MOST_BYTES {
            return Err(
                Text::new(path, String::new()).error(0..0, "a graph may hold 16 MiB; split it")
            );
        }
        let text = Text::new(path, toml_text::decode(path, bytes)?);
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file_name.split('.').next().unwrap_or_default().to_owned();
        if name.is_empty() {
            return Err(text
                .error(0..0, "a graph is named after its file; call it such as hero.graph.toml"));
        }
        let written = toml::from_str(&text.toml)
            .map_err(|error| text.fault(error.span().unwrap_or_default(), error.message(), &[]))?;
        Ok(Self { name, text, written })
    }

    /// A fault of the file as a whole.
    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        self.text.error(0..0, cause)
    }

    /// The motion databases that it needs.
    pub fn matching(&self) -> Result<Vec<Matching>, Error> {
        matching::asked(&self.name, &self.text, &self.written)
    }

    /// Checks it against the rig and the clips of `library`.
    pub fn compile(
        &self,
        library: &Library,
        warnings: &mut Vec<String>,
    ) -> Result<stored::Graph, Error> {
        // No error is left to be about a name, or a manifest would look for that in its own text.
        self.compile_parts(library, warnings).map_err(|error| Error::new(error.kind(), error))
    }

    fn compile_parts(
        &self,
        library: &Library,
        warnings: &mut Vec<String>,
    ) -> Result<stored::Graph, Error> {
        let graph = &self.written;
        let scope = &Scope::new(&self.name, &self.text, graph, library)?;
        let most = stored::Graph::MOST_PARTS;
        graph
            .layers
            .0
            .get(most)
            .map_or(Ok(()), |(name, _)| scope.limit(name, "layers", most + 1, most))?;
        graph
            .modifiers
            .0
            .get(most)
            .map_or(Ok(()), |(name, _)| scope.limit(name, "modifiers", most + 1, most))?;

        let usual_fade = states::crossfade(USUAL_FADE.ticks());
        let usual_fade = states::fade_or(scope, graph.fade.as_ref(), &usual_fade)?;
        let mut machines = Vec::new();
        let mut placed = Vec::new();
        let mut links = 0;
        for (written, fade) in self.machines(scope)? {
            let fade = states::fade_or(scope, fade, &usual_fade)?;
            let machine = machines::machine(scope, &written, &fade, &mut links)?;
            warnings.extend(lint::warnings(scope, &written, &machine));
            for ((name, own), state) in written.states.0.iter().zip(&machine.states) {
                let layer =
                    own.layer.as_ref().map(|word| self.plain_layer(scope, word)).transpose()?;
                let clips =
                    state.play.subject.clips().into_iter().filter_map(|own| library.find_clip(own));
                placed.extend(clips.map(|clip| Placed {
                    state: name,
                    layer: layer.or(written.layer),
                    clip,
                }));
            }
            machines.push(machine);
        }

        let layer = |(name, own): &(Word, written::Layer)| {
            let first = placed.iter().find(|own| own.layer == Some(name));
            layers::layer(scope, name, own, first.is_some_and(|own| own.clip.is_additive()))
        };
        let layers: Vec<_> = graph.layers.0.iter().map(layer).collect::<Result<_, _>>()?;
        placed.iter().try_for_each(|own| own.check(scope, &layers))?;
        let modifiers =
            graph.modifiers.0.iter().map(|(name, own)| modifiers::modifier(scope, name, own));
        let modifiers = modifiers.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let parameters = scope.parameters.clone();
        Ok(stored::Graph { name: self.name.clone(), parameters, layers, machines, modifiers })
    }

    /// That of the base layer, and then those of the layers that have states, each with its usual fade.
    fn machines(
        &self,
        scope: &Scope,
    ) -> Result<Vec<(Written<'_>, Option<&written::AnyFade>)>, Error> {
        let written::Graph { start, states, transitions, fades, layers, .. } = &self.written;
        let mut machines = vec![(Written { layer: None, start, states, transitions, fades }, None)];
        for (name, written::Layer { start, fade, states, transitions, fades, .. }) in &layers.0 {
            if let Some(start) = start {
                let layer = Some(name.as_str());
                machines
                    .push((Written { layer, start, states, transitions, fades }, fade.as_ref()));
            } else if !(states.0.is_empty() && transitions.is_empty() && fades.is_empty()) {
                let cause = "has a machine of its own, which needs a `start`";
                return Err(scope.error(name, format_args!("the layer {:?} {cause}", name.value)));
            }
        }
        Ok(machines)
    }

    /// A layer that the base layer's states may play on.
    fn plain_layer<'a>(&self, scope: &Scope, word: &'a Word) -> Result<&'a str, Error> {
        let layers = &self.written.layers.0;
        match layers.iter().find(|(name, _)| name.value == word.value) {
            Some((_, layer)) if layer.start.is_none() => Ok(word),
            Some(_) => Err(scope.error(
                word,
                format_args!(
                    "the layer {:?} has states of its own; move this one among them",
                    word.value
                ),
            )),
            None => {
                Err(scope
                    .error(word, unknown("layer", word, layers.iter().map(|own| own.0.as_str()))))
            }
        }
    }
}

/// A clip that a state plays, and the layer that it plays on.
struct Placed<'a> {
    state: &'a Word,
    layer: Option<&'a str>,
    clip: animbake::Clip,
}

impl Placed<'_> {
    fn check(&self, scope: &Scope, layers: &[stored::Layer]) -> Result<(), Error> {
        let layer = layers.iter().find(|own| Some(own.name.as_str()) == self.layer);
        let why =
            match (self.clip.is_additive(), layer.is_some_and(|own| own.mode == Mode::Additive)) {
                (true, false) => {
                    "is additive, and its layer is not; play it on a layer of additive clips"
                }
                (false, true) => "is not additive, and its layer is; bake it with `additive = {}`",
                _ => return Ok(()),
            };
        Err(scope.error(self.state, format_args!("the clip {:?} {why}", self.clip.name())))
    }
}
