//! Reads the `HIERARCHY` section.

use super::words::{Words, unexpected};
use crate::Error;
use crate::error::refuse;
use crate::import::{Part, limits};

pub struct Joint {
    pub name: String,
    /// It comes earlier in the list.
    pub parent: Option<usize>,
    pub offset: [f32; 3],
    /// In the order of their columns.
    pub channels: Vec<Channel>,
    /// How many joints list their channels before this one does.
    pub channels_after: usize,
}

/// What one column of the motion drives.
#[derive(Clone, Copy, PartialEq)]
pub struct Channel {
    pub part: Part,
    pub axis: usize,
}

/// The joints and end sites, up to the word `MOTION`.
pub fn read(words: &mut Words) -> Result<Vec<Joint>, Error> {
    words.take("HIERARCHY");
    let mut joints: Vec<Joint> = Vec::new();
    // The joints whose braces are open. A loop, unlike recursion, takes any depth.
    let mut open: Vec<usize> = Vec::new();
    let mut channel_lists = 0;
    loop {
        let is_whole = open.is_empty() && !joints.is_empty();
        if is_whole && words.peek().is_none_or(|word| word.eq_ignore_ascii_case("MOTION")) {
            return Ok(joints);
        }
        let word = words.next();
        let inside = open.last().copied();
        let name = match (word.map(str::to_ascii_uppercase).as_deref(), inside) {
            (Some("ROOT"), None) | (Some("JOINT"), _) => words.name().to_owned(),
            (Some("END" | "ENDSITE"), Some(parent)) => {
                words.name();
                // The limit keeps nested end sites from making ever longer names.
                format!("{:.200}_end", joints[parent].name)
            }
            (Some("OFFSET"), Some(joint)) => {
                let offset = [words.number()?, words.number()?, words.number()?];
                joints[joint].offset = offset.map(|number| number as f32);
                continue;
            }
            (Some("CHANNELS"), Some(joint)) if joints[joint].channels.is_empty() => {
                joints[joint].channels = channels(words)?;
                joints[joint].channels_after = channel_lists;
                channel_lists += 1;
                continue;
            }
            (Some("}"), Some(_)) => {
                open.pop();
                continue;
            }
            (_, Some(joint)) => {
                let wanted = format!("`JOINT`, `End Site` or the `}}` of {:?}", joints[joint].name);
                return unexpected(word, &wanted);
            }
            (_, None) if joints.is_empty() => return unexpected(word, "`ROOT`"),
            (_, None) => return unexpected(word, "`MOTION`"),
        };
        words.expect("{")?;
        open.push(joints.len());
        let (offset, channels) = ([0.0; 3], Vec::new());
        joints.push(Joint { name, parent: inside, offset, channels, channels_after: 0 });
        limits::check("nodes", joints.len() as u64, limits::NODES, "export the rig alone")?;
        let depth = open.len() as u64;
        limits::check("levels of depth", depth, limits::DEPTH, "flatten the hierarchy")?;
    }
}

fn channels(words: &mut Words) -> Result<Vec<Channel>, Error> {
    let count = words.count()?;
    if count > 9 {
        refuse!("a joint has {count} channels, and 9 is the most; mend the count");
    }
    let read = |_| {
        let word = words.next();
        let wanted = "a channel such as `Xposition` or `Zrotation`";
        word.and_then(channel).map_or_else(|| unexpected(word, wanted), Ok)
    };
    (0..count).map(read).collect()
}

fn channel(word: &str) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let (axis, part) = word.split_at_checked(1)?;
    let part = match part {
        "position" => Part::Translation,
        "rotation" => Part::Rotation,
        "scale" => Part::Scale,
        _ => return None,
    };
    Some(Channel { part, axis: "xyz".find(axis)? })
}
