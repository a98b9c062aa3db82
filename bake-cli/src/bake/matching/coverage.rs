//! Which speeds and turns a database's takes cover, so that an animator knows what to capture next.

use std::fmt;

use animbake::write::Database;
use glam::{Vec2, Vec3};
use serde::Serialize;

use super::gaits::SLOWEST;
use crate::bake::ground_path::RATE;

/// The degrees a second at which each column after the first begins.
const TURNS: [f32; 3] = [30.0, 90.0, 180.0];
const WAYS: [&str; 4] = ["forwards", "to the left", "backwards", "to the right"];
/// Two steady speeds have a gap between them if one is over this many times the other.
const GAP: f32 = 1.6;

/// Speeds are in the rig's units a second.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Coverage {
    pub name: String,
    /// With their mirror images.
    takes: usize,
    frames: usize,
    pub bytes: usize,
    /// The seconds that were left out.
    calibration: f64,
    glitches: f64,
    speeds: Vec<Band>,
    steady: Vec<Steady>,
    /// What is worth capturing.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Band {
    from: f32,
    to: f32,
    /// How long the takes go at such a speed: straight, and in each sharper kind of turn.
    seconds: [f32; 4],
}

/// The speeds that the takes keep up in one direction.
#[derive(Clone, Debug, Serialize)]
struct Steady {
    way: &'static str,
    speeds: Vec<f32>,
}

impl Coverage {
    pub fn of(database: &Database) -> Self {
        let paces = Vec::from_iter(database.paces.iter().copied().map(Vec3::from));
        let fastest = paces.iter().map(|pace| pace.truncate().length()).fold(0.0, f32::max);
        let width = Self::band_width(fastest);
        let band = |number: usize| Band {
            from: number as f32 * width,
            to: (number + 1) as f32 * width,
            seconds: [0.0; 4],
        };
        let mut speeds: Vec<Band> = (0..=(fastest / width) as usize).map(band).collect();
        for pace in &paces {
            let column = TURNS.partition_point(|&turn| turn <= pace.z.abs().to_degrees());
            speeds[(pace.truncate().length() / width) as usize].seconds[column] += 1.0;
        }
        speeds.iter_mut().flat_map(|band| &mut band.seconds).for_each(|it| *it /= RATE as f32);

        let mut gaits = database.gaits.iter().map(|&frame| paces[frame as usize].truncate());
        let stands =
            gaits.next().is_some_and(|it| it.length() < SLOWEST as f32 * database.leg_length);
        let gaits = gaits.filter(|own| own.length() >= Database::STANDS * database.leg_length);
        let steady =
            WAYS.into_iter().zip([Vec2::Y, Vec2::X, -Vec2::Y, -Vec2::X]).map(|(way, along)| {
                let own = gaits.clone().filter(|own| own.normalize_or_zero().dot(along) > 0.7);
                let mut speeds: Vec<f32> = own.map(Vec2::length).collect();
                speeds.sort_by(f32::total_cmp);
                Steady { way, speeds }
            });
        let steady: Vec<Steady> = steady.collect();
        let standing = (!stands).then(|| "standing still".to_owned());
        Self {
            name: database.name.clone(),
            takes: database.spans.chunk_by(|a, b| a.clip == b.clip).count(),
            frames: paces.len(),
            bytes: database.stored_bytes(),
            calibration: 0.0,
            glitches: 0.0,
            missing: standing.into_iter().chain(steady.iter().flat_map(Steady::missing)).collect(),
            speeds,
            steady,
        }
    }

    /// A round speed, of which a dozen or fewer reach the `fastest`.
    pub fn band_width(fastest: f32) -> f32 {
        let powers = std::iter::successors(Some(1e-6), |power: &f32| Some(power * 10.0)).take(30);
        let mut widths = powers.flat_map(|power| [1.0, 2.0, 5.0].map(|times| times * power));
        widths.find(|width| 12.0 * width > fastest).unwrap_or(f32::MAX)
    }

    pub(super) fn leaving_out(self, [calibration, glitches]: [f64; 2]) -> Self {
        Self { calibration, glitches, ..self }
    }
}

impl Steady {
    fn missing(&self) -> Vec<String> {
        let way = self.way;
        let gaps = self.speeds.windows(2).filter(|pair| pair[1] > GAP * pair[0]);
        let gaps = gaps.map(|pair| format!("{way} at {:.1} to {:.1} m/s", pair[0], pair[1]));
        gaps.chain(self.speeds.is_empty().then(|| format!("{way} at any speed"))).collect()
    }
}

#[cfg(feature = "cli")]
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use crate::table::{self, count, printable};
        let Self { name, takes, frames, bytes, calibration, glitches, .. } = self;
        let (name, takes) = (printable(name), count(*takes, "take"));
        writeln!(f, "{name} matches from {takes}: {frames} frames, {bytes} bytes")?;
        let row = |Band { from, to, seconds }: &Band| {
            let [a, b, c, d] =
                seconds.map(|it| if it > 0.0 { format!("{it:.1} s") } else { "-".into() });
            [format!("{from:.2} to {to:.2}"), a, b, c, d]
        };
        let heads = ["m/s", ">straight", ">from 30°/s", ">from 90°/s", ">from 180°/s"];
        table::write(f, heads, self.speeds.iter().map(row))?;
        for Steady { way, speeds } in self.steady.iter().filter(|own| !own.speeds.is_empty()) {
            let mut speeds = Vec::from_iter(speeds.iter().map(|speed| format!("{speed:.1}")));
            speeds.dedup();
            writeln!(f, "steady {way}: {} m/s", speeds.join(", "))?;
        }
        if calibration + glitches > 0.0 {
            writeln!(
                f,
                "left out: {calibration:.1} s of calibration poses, {glitches:.1} s of glitches"
            )?;
        }
        match self.missing[..] {
            [] => Ok(()),
            _ => writeln!(f, "no take keeps up: {}", self.missing.join("; ")),
        }
    }
}
