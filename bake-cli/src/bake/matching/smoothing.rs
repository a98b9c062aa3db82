//! Takes the sway of each step out of a series of frames.

/// The frames within reach of `frame`, each with its distance from it and its weight in a bell curve.
fn bell(frame: usize, count: usize, width: f64) -> impl Iterator<Item = (usize, f64, f64)> {
    let reach = (3.0 * width) as usize;
    (frame.saturating_sub(reach)..count.min(frame + reach + 1)).map(move |other| {
        let distance = other as f64 - frame as f64;
        (other, distance, libm::exp(-0.5 * (distance / width).powi(2)))
    })
}

/// Fits a line round each frame, so that a take that ends at speed keeps that speed.
pub fn smoothed(values: &[f64], width: f64) -> Vec<f64> {
    let fitted = |frame: usize| {
        let [mut all, mut first, mut second, mut sum, mut leaning] = [0.0; 5];
        for (other, distance, weight) in bell(frame, values.len(), width) {
            let value = values[other] - values[frame];
            all += weight;
            first += weight * distance;
            second += weight * distance * distance;
            sum += weight * value;
            leaning += weight * distance * value;
        }
        let change = (second * sum - first * leaning) / (all * second - first * first);
        values[frame] + if change.is_finite() { change } else { 0.0 }
    };
    (0..values.len()).map(fitted).collect()
}

/// The mean of the known values round each frame. It eases to 0 where none is near.
pub fn mean_of_known(values: &[Option<f64>], width: f64) -> Vec<f64> {
    let mean = |frame| {
        let known = bell(frame, values.len(), width)
            .filter_map(|(other, _, weight)| Some((values[other]?, weight)));
        let (sum, all) = known
            .fold((0.0, 0.05), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
        sum / all
    };
    (0..values.len()).map(mean).collect()
}
