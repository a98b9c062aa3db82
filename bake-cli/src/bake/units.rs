//! Lengths, rates and times, as people write them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::import::Fps;

/// A distance: a share of the rig's size (`0.01%`) or a length (`0.5mm`).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Length {
    Percent(f64),
    Metres(f64),
}

impl Length {
    pub const DEFAULT_TOLERANCE: Self = Self::Percent(0.01);

    pub fn metres(self, rig_size: f32) -> f32 {
        let metres = match self {
            Self::Percent(percent) => percent / 100.0 * f64::from(rig_size),
            Self::Metres(metres) => metres,
        };
        (metres as f32).min(f32::MAX)
    }
}

impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let number = lower.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
        let amount = number.trim().parse::<f64>().ok().filter(|n| n.is_finite() && *n >= 0.0);
        match (amount, &lower[number.len()..]) {
            (Some(amount), "%") => Ok(Self::Percent(amount)),
            (Some(amount), "m") => Ok(Self::Metres(amount)),
            (Some(amount), "cm") => Ok(Self::Metres(amount / 1e2)),
            (Some(amount), "mm") => Ok(Self::Metres(amount / 1e3)),
            (Some(amount), "um" | "µm" | "μm") => Ok(Self::Metres(amount / 1e6)),
            (Some(0.0), "") => Ok(Self::Metres(0.0)),
            _ => Err(format!(
                "{text:?} is not a length; write a share of the rig's size such as \"0.01%\", \
                 or a number with m, cm, mm or um, such as \"0.5mm\""
            )),
        }
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Percent(percent) => write!(f, "{percent}%"),
            Self::Metres(metres) => write!(f, "{metres}m"),
        }
    }
}

/// How many frames a second a clip is baked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rate {
    Fixed(Fps),
    /// The rate of the clip's own keys, or a higher one where its budget needs that.
    Auto,
}

impl FromStr for Rate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().eq_ignore_ascii_case("auto") {
            true => Ok(Self::Auto),
            false => text.parse().map(Self::Fixed).map_err(|why| format!("{why}, or \"auto\"")),
        }
    }
}

impl FromStr for Fps {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fps = text.trim().parse().ok().and_then(Self::new);
        fps.ok_or_else(|| format!("{text:?} is not a rate; write a number from 1 to {}", Self::MAX))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(fps) => write!(f, "{fps}"),
            Self::Auto => f.write_str("auto"),
        }
    }
}

/// A time in a clip: seconds (`1.6`), or frames at the source's rate (`"48f"`).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClipTime {
    Seconds(f64),
    Frames(f64),
}

impl FromStr for ClipTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let with_unit = |unit: char| lower.strip_suffix(unit)?.trim().parse().ok();
        let seconds = lower.parse().ok().or_else(|| with_unit('s')).map(Self::Seconds);
        seconds.or_else(|| with_unit('f').map(Self::Frames)).ok_or_else(|| {
            format!("{text:?} is not a time; write seconds such as 1.6, or a frame such as \"48f\"")
        })
    }
}

impl fmt::Display for ClipTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seconds(seconds) => write!(f, "{seconds}s"),
            Self::Frames(frames) => write!(f, "{frames}f"),
        }
    }
}

/// What a source's lengths are multiplied by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Factor(pub f64);

impl FromStr for Factor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let factor = text.trim().parse().ok().filter(|factor| (1e-6..=1e6).contains(factor));
        factor.map(Self).ok_or_else(|| {
            format!("{text:?} is not a scale; write 0.000001 to 1000000, as 0.01 for centimetres")
        })
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How many times as fast as its source a clip plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Speed(pub f64);

impl FromStr for Speed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let speed =
            text.trim().parse().ok().filter(|speed: &f64| (0.001..=1000.0).contains(&speed.abs()));
        speed.map(Self).ok_or_else(|| {
            format!("{text:?} is not a speed; write 0.001 to 1000, as 2 for twice as fast or -1 for backwards")
        })
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A length that may be negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Height(pub Length);

impl FromStr for Height {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some(depth) = text.trim().strip_prefix('-') else { return text.parse().map(Self) };
        Ok(Self(match depth.parse()? {
            Length::Percent(percent) => Length::Percent(-percent),
            Length::Metres(metres) => Length::Metres(-metres),
        }))
    }
}

impl fmt::Display for Height {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A turn about +Y, which takes +Z towards +X.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Degrees(pub f64);

impl FromStr for Degrees {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let degrees = text.trim().trim_end_matches('°').parse().ok();
        let degrees = degrees.filter(|degrees| (-360.0..=360.0).contains(degrees));
        degrees
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not a heading; write degrees from -360 to 360"))
    }
}

impl fmt::Display for Degrees {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A moment of a loop: a share of its cycle (`"50%"`), or a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CycleOffset {
    Percent(f64),
    At(ClipTime),
}

impl FromStr for CycleOffset {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some(percent) = text.trim().strip_suffix('%') else {
            return text
                .parse()
                .map(Self::At)
                .map_err(|why| format!("{why}, or a share such as \"50%\""));
        };
        let percent = percent.trim().parse().ok().filter(|it| (0.0..=100.0).contains(it));
        percent
            .map(Self::Percent)
            .ok_or_else(|| format!("{text:?} is not a share of a cycle; write 0% to 100%"))
    }
}

impl fmt::Display for CycleOffset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Percent(percent) => write!(f, "{percent}%"),
            Self::At(time) => time.fmt(f),
        }
    }
}

/// Takes a string or a number as text, so that both get `FromStr`'s message.
struct Text(&'static str);

impl de::Visitor<'_> for Text {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    fn visit_i64<E>(self, number: i64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_u64<E>(self, number: u64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_f64<E>(self, number: f64) -> Result<String, E> {
        Ok(number.to_string())
    }
}

fn parse<'de, T: FromStr<Err = String>, D: Deserializer<'de>>(
    deserializer: D,
    expected: &'static str,
) -> Result<T, D::Error> {
    deserializer.deserialize_any(Text(expected))?.parse().map_err(de::Error::custom)
}

impl<'de> Deserialize<'de> for Fps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse(deserializer, "a rate such as 24")
    }
}

macro_rules! schema_as_text {
    ($unit:ty, $expected:literal) => {
        #[cfg(feature = "cli")]
        impl schemars::JsonSchema for $unit {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($unit).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": ["string", "number"], "description": $expected })
            }
        }
    };
}

schema_as_text!(Fps, "a rate such as 24");

macro_rules! serde_as_text {
    ($unit:ty, $expected:literal) => {
        schema_as_text!($unit, $expected);

        impl Serialize for $unit {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $unit {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                parse(deserializer, $expected)
            }
        }
    };
}

serde_as_text!(Length, "a length such as \"0.5mm\" or \"0.01%\"");
serde_as_text!(Rate, "a rate such as 30 or \"auto\"");
serde_as_text!(ClipTime, "seconds such as 1.6, or a frame such as \"48f\"");
serde_as_text!(Speed, "a speed such as 2 or -1");
serde_as_text!(Height, "a length such as \"2cm\" or \"-1%\"");
serde_as_text!(Degrees, "degrees such as 90");
serde_as_text!(CycleOffset, "a share such as \"50%\", seconds, or a frame such as \"12f\"");
serde_as_text!(Factor, "a factor such as 0.01");

/// Shows a distance in metres as millimetres, to about three digits.
pub(crate) struct Millimetres(pub f32);

impl fmt::Display for Millimetres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mm = f64::from(self.0) * 1e3;
        let decimals = [100.0, 10.0, 1.0].iter().filter(|&&limit| mm < limit).count();
        f.pad(&format!("{mm:.decimals$} mm"))
    }
}
