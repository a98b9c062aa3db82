//! Division by a length of time that is known in advance.

use super::Time;

/// A length that positions are divided by every step, where a real division would be slow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period {
    ticks: u64,
    inverse: u64,
}

impl Period {
    /// A length under one tick counts as one.
    pub fn new(length: Time) -> Self {
        let ticks = length.ticks().max(1) as u64;
        Self { ticks, inverse: u64::MAX / ticks }
    }

    /// The whole periods in `ticks`, rounded down, and the ticks left over.
    #[inline(always)]
    pub fn split(self, ticks: i64) -> (i64, i64) {
        let Ok(ticks) = u64::try_from(ticks) else {
            return (ticks.div_euclid(self.ticks as i64), ticks.rem_euclid(self.ticks as i64));
        };
        // The estimate is right or one too low.
        let estimate = ((u128::from(ticks) * u128::from(self.inverse)) >> 64) as u64;
        let left = ticks - estimate * self.ticks;
        let count = estimate + u64::from(left >= self.ticks);
        (count as i64, left.min(left.wrapping_sub(self.ticks)) as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_as_division_does() {
        for length in [1, 2, 3, 23_520_000, 705_600_000, (1 << 51) - 1] {
            let period = Period::new(Time::from_ticks(length));
            for near in [0, length, 7 * length, -3 * length, (1 << 61) / length * length] {
                for ticks in near - 2..near + 3 {
                    let expected = (ticks.div_euclid(length), ticks.rem_euclid(length));
                    assert_eq!(period.split(ticks), expected, "{ticks} / {length}");
                }
            }
        }
    }
}
