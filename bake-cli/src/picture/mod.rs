//! Drawings of skeletons.
