//! One retargeted track, in the least form that holds it.

use crate::time::Time;

pub enum Track<const N: usize> {
    /// It stays as it rests.
    Absent,
    Constant([f32; N]),
    /// It only jumps, to each value at its time.
    Steps(Vec<(Time, [f32; N])>),
    /// A value for each time.
    Moving(Vec<[f32; N]>),
}

impl<const N: usize> Track<N> {
    /// `None` if a value is not finite.
    pub(super) fn new(values: Vec<[f32; N]>, times: &[Time], noise: f64) -> Option<Self> {
        if !values.as_flattened().iter().all(|number| number.is_finite()) {
            return None;
        }
        let Some(&first) = values.first() else { return Some(Self::Absent) };
        let mut steps = vec![(times[0], first)];
        for (frame, value) in values.iter().enumerate() {
            let held = steps[steps.len() - 1].1;
            if (0..N).all(|i| f64::from(value[i] - held[i]).abs() <= noise) {
                continue;
            }
            if frame == 0 || (times[frame] - times[frame - 1]).ticks() > 1 {
                return Some(Self::Moving(values));
            }
            steps.push((times[frame], *value));
        }
        Some(if steps.len() == 1 { Self::Constant(first) } else { Self::Steps(steps) })
    }

    /// Its value at the first time.
    pub fn first(&self) -> Option<[f32; N]> {
        match self {
            Self::Absent => None,
            Self::Constant(value) => Some(*value),
            Self::Steps(steps) => Some(steps[0].1),
            Self::Moving(values) => Some(values[0]),
        }
    }

    pub fn map(self, change: impl Fn([f32; N]) -> [f32; N]) -> Self {
        match self {
            Self::Absent => Self::Absent,
            Self::Constant(value) => Self::Constant(change(value)),
            Self::Steps(steps) => {
                Self::Steps(steps.into_iter().map(|(at, v)| (at, change(v))).collect())
            }
            Self::Moving(values) => Self::Moving(values.into_iter().map(change).collect()),
        }
    }
}
