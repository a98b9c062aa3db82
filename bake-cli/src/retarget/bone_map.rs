//! A bone map: the file in which a user says which node plays which part.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use animbake::retargeting::{BodyPart, Humanoid, Skeleton};
use animbake::write::{nearest, without_namespace};
use serde::Deserialize;

use crate::error::refuse;
use crate::import::Importer;
use crate::{Error, ErrorKind};

#[derive(Default)]
pub struct BoneMap {
    path: PathBuf,
    character: Parts,
    /// Each serves the clip files that have all the nodes that it names.
    sources: Vec<Parts>,
    /// For a node of the character, the node of a clip file that it follows.
    nodes: BTreeMap<String, String>,
}

/// The names of each part's nodes.
type Parts = BTreeMap<BodyPart, Vec<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    character: toml::Table,
    source: Option<toml::Value>,
    #[serde(default)]
    nodes: BTreeMap<String, String>,
}

impl BoneMap {
    /// An empty one, for no path.
    pub fn read(importer: &mut Importer, path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self::default()) };
        importer.note(path);
        let bytes = importer.contents(path)?;
        let text =
            crate::import::decode_text(&bytes).map_err(|e| Error::input(path, Error::from(e)))?;
        let map = Self::parse(&text).map_err(|error| error.within(path.display()))?;
        Ok(Self { path: path.to_owned(), ..map })
    }

    fn parse(text: &str) -> Result<Self, Error> {
        let written: Written = toml::from_str(text).map_err(|cause| {
            let before = &text.as_bytes()[..cause.span().map_or(0, |span| span.start)];
            let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
            let message = format_args!(
                "line {line}: {}; a bone map is TOML, with the tables [character], [[source]] \
                 and [nodes], and a key with a dot needs quotes, as in \"hand.l\" = \"LeftHand\"",
                cause.message()
            );
            Error::new(ErrorKind::Input, message)
        })?;
        let source = |table: &toml::Value| match table {
            toml::Value::Table(table) => parts(table),
            _ => refuse!("`source` is not a table; write it as [source] or [[source]]"),
        };
        let sources = written.source.iter().flat_map(one_or_many).map(source);
        Ok(Self {
            path: PathBuf::new(),
            character: parts(&written.character)?,
            sources: sources.collect::<Result<_, _>>()?,
            nodes: written.nodes.into_iter().filter(|pair| !pair.1.is_empty()).collect(),
        })
    }

    pub fn has_character(&self) -> bool {
        !self.character.is_empty()
    }

    /// The parts that it gives the character.
    pub fn of_character(&self, skeleton: &Skeleton) -> Result<Humanoid, Error> {
        self.resolve(&self.character, skeleton, "[character]")
    }

    /// The parts that it gives a clip file.
    pub fn of_source(&self, skeleton: &Skeleton) -> Humanoid {
        let fitting = self.sources.iter().map(|parts| self.resolve(parts, skeleton, "[source]"));
        Humanoid(fitting.flatten().flat_map(|humanoid| humanoid.0).collect())
    }

    /// The parts that it gives a rig which may be either.
    pub fn of_either(&self, skeleton: &Skeleton) -> Result<Humanoid, Error> {
        let as_source = Some(self.of_source(skeleton)).filter(|parts| !parts.0.is_empty());
        match (self.of_character(skeleton), as_source) {
            (Ok(parts), _) if !parts.0.is_empty() => Ok(parts),
            (_, Some(parts)) => Ok(parts),
            (as_character, None) => as_character,
        }
    }

    /// The pairs of `[nodes]` that a clip file has: the character's node, then the file's.
    pub fn pairs(&self, character: &Skeleton, source: &Skeleton) -> Vec<(usize, usize)> {
        let pair =
            |(own, theirs): (&String, &String)| find(character, own).zip(find(source, theirs));
        self.nodes.iter().filter_map(pair).collect()
    }

    /// Refuses a name that is in no file, or a table that serves none, as a slip of the pen.
    pub fn check(&self, character: &Skeleton, sources: &[&Skeleton]) -> Result<(), Error> {
        for parts in &self.sources {
            let missing = |skeleton: &&&Skeleton| {
                parts.values().flatten().filter(|name| find(skeleton, name).is_none()).count()
            };
            if let Some(likeliest) = sources.iter().min_by_key(missing) {
                self.resolve(parts, likeliest, "[source]")?;
            }
        }
        for (own, theirs) in &self.nodes {
            self.node(character, own, "[nodes]")?;
            if let [first, ..] = sources
                && sources.iter().all(|source| find(source, theirs).is_none())
            {
                self.node(first, theirs, "[nodes]")?;
            }
        }
        Ok(())
    }

    fn resolve(&self, parts: &Parts, skeleton: &Skeleton, table: &str) -> Result<Humanoid, Error> {
        let (mut humanoid, mut played) = (Humanoid::default(), BTreeMap::new());
        for (&part, names) in parts {
            let chain = humanoid.0.entry(part).or_default();
            for name in names {
                let node = self.node(skeleton, name, table)?;
                if let Some(other) = played.insert(node, part) {
                    let (first, second) = (other.key(), part.key());
                    let cause = format!("{table}: {name:?} is both {first} and {second}; keep one");
                    return Err(Error::input(&self.path, cause));
                }
                chain.push(node);
            }
        }
        Ok(humanoid)
    }

    fn node(&self, skeleton: &Skeleton, name: &str, table: &str) -> Result<usize, Error> {
        find(skeleton, name).ok_or_else(|| {
            let names = skeleton.names.iter().map(|known| without_namespace(known));
            let near = nearest(without_namespace(name), names).unwrap_or_default();
            let order =
                if table == "[nodes]" { " The character's node is left of the `=`" } else { "" };
            let cause =
                format_args!("{table}: no node is named {name:?}; did you mean {near:?}?{order}");
            Error::input(&self.path, cause)
        })
    }
}

/// The node of that name, with or without a prefix such as `mixamorig:`.
fn find(skeleton: &Skeleton, name: &str) -> Option<usize> {
    let names = || skeleton.names.iter();
    let exact = names().position(|known| known == name);
    exact.or_else(|| names().position(|known| without_namespace(known) == without_namespace(name)))
}

fn one_or_many(value: &toml::Value) -> &[toml::Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The part of that name, in any case and with any separators.
pub fn part_named(key: &str) -> Option<BodyPart> {
    let letters = |key: &str| key.to_ascii_lowercase().replace(['-', '_', ' '], "");
    BodyPart::all().find(|part| letters(&part.key()) == letters(key))
}

fn parts(table: &toml::Table) -> Result<Parts, Error> {
    let mut parts = Parts::new();
    for (key, value) in table {
        let Some(part) = part_named(key) else {
            let keys: Vec<String> = BodyPart::all().map(BodyPart::key).collect();
            let near = nearest(key, keys.iter().map(String::as_str)).unwrap_or_default();
            refuse!("{key:?} is no body part; did you mean `{near}`?");
        };
        let names = one_or_many(value).iter().map(toml::Value::as_str);
        let Some(mut names) = names.collect::<Option<Vec<&str>>>() else {
            refuse!("`{key}` needs a node's name in quotes, or a list of them");
        };
        names.retain(|name| !name.is_empty());
        if names.len() > 1 && !part.is_chain() {
            refuse!("`{key}` is one node; only the spine, the neck and a finger take a list");
        }
        parts.insert(part, names.into_iter().map(String::from).collect());
    }
    Ok(parts)
}

/// A table to start a bone map from: what was found, and a gap for each part that is still needed.
pub fn starter(table: &str, skeleton: &Skeleton, found: &Humanoid) -> String {
    let mut text = format!("[{table}]\n");
    for part in BodyPart::all() {
        let quoted = |&node: &usize| toml::Value::from(&*skeleton.names[node]).to_string();
        let names = found.chain(part).iter().map(quoted).collect::<Vec<_>>().join(", ");
        let is_finger = part.is_chain() && part > BodyPart::Head;
        let is_usual = part != BodyPart::Root && !is_finger;
        let key = part.key();
        let _ = match names.is_empty() {
            false if part.is_chain() => writeln!(text, "{key} = [{names}]"),
            false => writeln!(text, "{key} = {names}"),
            true if part.is_required() => writeln!(text, "{key} = \"\"  # needed"),
            // Left out, a part is looked for again once those that are needed have been given.
            true if is_usual => writeln!(text, "# {key} = \"\""),
            true => Ok(()),
        };
    }
    text
}
