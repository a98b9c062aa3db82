//! Curves that reshape progress.

/// Maps even progress to eased progress.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Ease {
    /// No change.
    #[default]
    Linear,
}

impl Ease {
    /// The eased value of `progress`, which is clamped to 0..=1.
    pub fn apply(self, progress: f32) -> f32 {
        progress.clamp(0.0, 1.0)
    }
}
