//! Draws skeletons, targets, feet, colliders and bounds with gizmos.

pub(crate) mod public {}
