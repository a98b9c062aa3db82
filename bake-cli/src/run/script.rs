//! What a run is told to do, and what must hold of it.

use std::str::FromStr;

use animbake::{Time, secs};
use serde::Deserialize;

/// A run of a graph. `check` plays it, and fails if it goes otherwise than is written here.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(rename = "Run"))]
pub(crate) struct Script {
    /// What reports call it.
    pub name: String,
    /// The first of the asset's unless given.
    pub graph: Option<String>,
    /// 5 unless given.
    pub seconds: Option<f64>,
    /// Steps a second: 60 unless given.
    pub hz: Option<f64>,
    /// Such as "0.5:speed=1.2", "1:grounded=false" or, for a trigger, "2:attack".
    #[serde(default)]
    pub set: Vec<Set>,
    /// For motion matching, such as "0.5:0,1.2": from that time, the velocity along x and z.
    #[serde(default)]
    pub steer: Vec<Steer>,
    /// Every state that it enters, in order, from the start states on.
    pub states: Option<Vec<String>>,
    /// Events that must come in this order. Others may come between them.
    #[serde(default)]
    pub events: Vec<String>,
    /// The least and the most metres that it travels over the ground.
    pub distance: Option<[f32; 2]>,
    /// Lets it pass with a pop, which is a jump of the pose.
    #[serde(default)]
    pub allow_pops: bool,
}

/// `TIME:NAME[=VALUE]`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(inline, with = "String"))]
pub(crate) struct Set {
    pub time: Time,
    pub name: String,
    pub value: Value,
}

/// `TIME:X,Z`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema), schemars(inline, with = "String"))]
pub(crate) struct Steer {
    pub time: Time,
    pub velocity: [f32; 3],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Number(f32),
    Flag(bool),
    Fire,
}

/// The time that stands before a colon, and what follows that.
pub(super) fn timed(text: &str) -> Option<(Time, &str)> {
    let (time, rest) = text.split_once(':')?;
    let seconds = time.trim().parse().ok().filter(|own: &f64| (0.0..1e9).contains(own))?;
    Some((secs(seconds), rest))
}

impl FromStr for Set {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form =
            || format!("{text:?} is not TIME:NAME[=VALUE], such as 0.5:speed=1.2 or 2:attack");
        let (time, rest) = timed(text).ok_or_else(form)?;
        let (name, value) =
            rest.split_once('=').map_or((rest, None), |(name, value)| (name, Some(value)));
        let value = match value.map(|value| value.trim().to_lowercase()).as_deref() {
            None => Value::Fire,
            Some("true") => Value::Flag(true),
            Some("false") => Value::Flag(false),
            Some(number) => Value::Number(
                number.parse().ok().filter(|own: &f32| own.is_finite()).ok_or_else(form)?,
            ),
        };
        Ok(Self { time, name: name.trim().into(), value })
    }
}

impl TryFrom<String> for Set {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl FromStr for Steer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (time, rest) = timed(text)?;
            let (x, z) = rest.split_once(',')?;
            Some(Self { time, velocity: [x.trim().parse().ok()?, 0.0, z.trim().parse().ok()?] })
        };
        read().ok_or_else(|| format!("{text:?} is not TIME:X,Z, such as 0.5:0,1.2"))
    }
}

impl TryFrom<String> for Steer {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
