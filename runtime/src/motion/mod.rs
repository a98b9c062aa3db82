//! Tweens and their composition.
