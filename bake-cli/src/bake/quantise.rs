//! Stores one track in as few bits as keep each of its components within a given error.

use animbake::write::{Channel, Track};

use super::pose::Value;

const WIDEST: u32 = 24;
/// A rotation that is held is rounded to this, under 0.004°. Clips that hold a node alike but for an
/// exporter's noise then store the same bits, and the runtime need not blend it.
const GRID: f32 = 1.0 / 65536.0;

/// A track's unquantised components, and what is known of them.
pub struct Exact<'a> {
    track: &'a Track,
    neutral: Value,
    /// The least and greatest value of each component.
    pub ranges: Vec<[f32; 2]>,
    lead: Option<Lead>,
}

/// A rotation's largest component, which can be stored coarsely if the others are scaled with it.
///
/// The runtime normalises, so that is exact at the frames. Between two rows whose lengths differ by
/// a share ε, it shifts the rotation by about ε/4 of the way from one to the other.
struct Lead {
    component: usize,
    /// Its least magnitude.
    least: f32,
    /// The greatest distance between two rows.
    stride: f32,
    /// The greatest shift, if it were stored as a constant.
    shift_if_constant: f32,
}

impl<'a> Exact<'a> {
    pub fn new(track: &'a Track, neutral: Value) -> Self {
        let (ranges, lead) = match track {
            Track::Absent | Track::Neutral => (Vec::new(), None),
            Track::Channels(channels) => {
                let ranges: Vec<_> = channels.iter().map(|c| range(rows(c).iter())).collect();
                let lead = <&[Channel; 4]>::try_from(&channels[..]).ok();
                let lead = lead.and_then(|rotation| Lead::of(rotation, &ranges));
                (ranges, lead)
            }
            Track::Stepped(steps) => {
                let width = steps.values.len() / steps.times.len();
                ((0..width).map(|c| range(steps.values[c..].iter().step_by(width))).collect(), None)
            }
        };
        Self { track, neutral, ranges, lead }
    }

    /// The greatest magnitude of each component.
    pub fn magnitudes(&self) -> Value {
        let magnitude = |c: usize| match self.ranges.get(c) {
            Some([least, most]) => least.abs().max(most.abs()),
            None => self.neutral[c].abs(),
        };
        [0, 1, 2, 3].map(magnitude)
    }

    /// Whether some component changes by more than `error` either way.
    pub fn moves(&self, error: f32) -> bool {
        self.ranges.iter().any(|[least, most]| most - least > 2.0 * error)
    }

    pub fn within(&self, error: f32) -> Track {
        // A track that is nearly neutral gains little by being so, so it gets little of the error.
        let near = |(range, neutral): (&[f32; 2], f32)| {
            range.iter().all(|value| (value - neutral).abs() <= error / 8.0)
        };
        match (self.track, &self.lead) {
            (Track::Absent, _) => Track::Absent,
            _ if self.ranges.iter().zip(self.neutral).all(near) => Track::Neutral,
            (Track::Stepped(steps), _) if !self.moves(error / 64.0) => {
                let first = &steps.values[..self.ranges.len()];
                Track::Channels(first.iter().copied().map(Channel::Constant).collect())
            }
            (Track::Channels(channels), Some(lead)) if error > 1e-6 && self.moves(error) => {
                Track::Channels(self.led(channels, lead, error))
            }
            (Track::Channels(channels), _) if channels.len() == 4 && self.is_held(error) => {
                let round =
                    |[least, most]: &[f32; 2]| (least.midpoint(*most) / GRID).round() * GRID;
                Track::Channels(self.ranges.iter().map(round).map(Channel::Constant).collect())
            }
            (Track::Channels(channels), _) => {
                let each = |(exact, &range)| quantise(rows(exact), range, error);
                Track::Channels(channels.iter().zip(&self.ranges).map(each).collect())
            }
            (other, _) => other.clone(),
        }
    }

    /// Whether it stands still but for noise, and rounding it would take little of `error`.
    fn is_held(&self, error: f32) -> bool {
        error >= 4.0 * GRID && !self.moves(GRID / 2.0)
    }

    fn led(&self, channels: &[Channel], lead: &Lead, error: f32) -> Vec<Channel> {
        let (exact, [least, most]) = (rows(&channels[lead.component]), self.ranges[lead.component]);
        let coarse = match lead.shift_if_constant <= error {
            true => Channel::Constant(least.midpoint(most)),
            false => quantise(exact, [least, most], 2.0 * error * lead.least / lead.stride),
        };
        let stored = |frame: usize| match &coarse {
            Channel::Constant(value) => *value,
            Channel::Packed { base, step, levels } => levels[frame] as f32 * step + base,
            Channel::Raw(rows) => rows[frame],
        };
        let scales: Vec<f32> = (0..exact.len()).map(|frame| stored(frame) / exact[frame]).collect();
        let follow = |component: usize| {
            if component == lead.component {
                return coarse.clone();
            }
            let scaled: Vec<f32> = match rows(&channels[component]) {
                [constant] => scales.iter().map(|scale| constant * scale).collect(),
                rows => rows.iter().zip(&scales).map(|(value, scale)| value * scale).collect(),
            };
            quantise(&scaled, range(scaled.iter()), error)
        };
        (0..4).map(follow).collect()
    }
}

impl Lead {
    fn of(channels: &[Channel; 4], ranges: &[[f32; 2]]) -> Option<Self> {
        let least_magnitude = |c: usize| ranges[c][0].max(-ranges[c][1]);
        let component =
            (0..4).max_by(|&a, &b| least_magnitude(a).total_cmp(&least_magnitude(b)))?;
        let (least, values) = (least_magnitude(component), rows(&channels[component]));
        // Below this, scaling widens the other components by more than it saves.
        if least < 0.4 || values.len() == 1 {
            return None;
        }
        let mut lead = Self { component, least, stride: 0.0, shift_if_constant: 0.0 };
        let all = channels.each_ref().map(rows);
        for frame in 1..values.len() {
            let change = |rows: &[f32]| rows.get(frame).map_or(0.0, |now| now - rows[frame - 1]);
            let stride = all.iter().map(|rows| change(rows) * change(rows)).sum::<f32>().sqrt();
            let shift = (change(values) / values[frame]).abs() * stride / 4.0;
            lead.stride = lead.stride.max(stride);
            lead.shift_if_constant = lead.shift_if_constant.max(shift);
        }
        Some(lead)
    }
}

/// The values of an unquantised channel: one for each frame, or one for all.
fn rows(channel: &Channel) -> &[f32] {
    match channel {
        Channel::Constant(value) => std::slice::from_ref(value),
        Channel::Raw(rows) => rows,
        Channel::Packed { .. } => unreachable!("resampling packs nothing"),
    }
}

fn range<'a>(values: impl Iterator<Item = &'a f32>) -> [f32; 2] {
    values.fold([f32::MAX, f32::MIN], |[least, most], &value| {
        [if value < least { value } else { least }, if value > most { value } else { most }]
    })
}

fn quantise(values: &[f32], [least, most]: [f32; 2], error: f32) -> Channel {
    let steps_needed = (most - least) / (2.0 * error);
    if least == most || steps_needed <= 1.0 {
        return Channel::Constant(least.midpoint(most));
    }
    let Some(bits) = (1..=WIDEST).find(|bits| ((1 << bits) - 1) as f32 >= steps_needed) else {
        return Channel::Raw(values.to_vec());
    };
    // A clip so often ends on its least or greatest value that both should decode exactly.
    let full: u32 = (1 << bits) - 1;
    let step_of = |top: u32| (most - least) / top as f32;
    let mut tops = (full.saturating_sub(8).max(steps_needed.ceil() as u32)..=full).rev();
    let exact = tops.find(|&top| top as f32 * step_of(top) + least == most);
    let top = exact.unwrap_or(full);
    let step = step_of(top);
    if !step.is_normal() {
        return Channel::Raw(values.to_vec());
    }
    // Adding 2^52 leaves the nearest whole number in the low bits, which vectorises as `as` cannot.
    let steps = 1.0 / f64::from(step);
    let nearest = |value: f32| (f64::from(value - least) * steps + (1u64 << 52) as f64).to_bits();
    let level = |&value: &f32| (nearest(value) as u32).min(top);
    Channel::Packed { base: least, step, levels: values.iter().map(level).collect() }
}
