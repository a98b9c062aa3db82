//! Curves to a blob: resample, reduce, measure.
