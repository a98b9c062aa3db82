//! Says which clips left the usual rate, which a rate costs something that shows, and what would help.

use std::collections::BTreeMap;

use super::Millimetres;
use super::measure::NOTICEABLE;
use super::probe::Probe;
use super::rate;
use super::report::ClipReport;
use super::resample::Frames;
use super::rig::Rig;
use super::take::Take;
use crate::import::Fps;
use crate::table::count;

/// What there is to say of the clips' rates, in up to three lines.
pub fn advice(rig: &Rig, takes: &[Take], clips: &[ClipReport]) -> Option<String> {
    let parts = [chosen_rates(takes, clips), costly_rates(rig, takes, clips)];
    parts.into_iter().flatten().reduce(|first, second| format!("{first}\n{second}"))
}

/// A line on the clips that the baker gave another rate than the usual one.
fn chosen_rates(takes: &[Take], clips: &[ClipReport]) -> Option<String> {
    let mut by_rate: BTreeMap<_, Vec<&ClipReport>> = BTreeMap::new();
    for (take, clip) in takes.iter().zip(clips) {
        if take.rate.is_none() && clip.fps != rate::PLAIN {
            by_rate.entry(clip.fps.interval()).or_default().push(clip);
        }
    }
    let group = |clips: &Vec<&ClipReport>| match clips[..] {
        [clip] => format!("{:?} at {} fps", clip.name, clip.fps),
        _ => format!("{} at {} fps", count(clips.len(), "clip"), clips[0].fps),
    };
    let groups: Vec<String> = by_rate.values().rev().map(group).collect();
    let plain = rate::PLAIN;
    (!groups.is_empty())
        .then(|| format!("baked {}, where {plain} fps would not do", groups.join(", ")))
}

/// A line for the clip that its rate costs most, and one for any others.
fn costly_rates(rig: &Rig, takes: &[Take], clips: &[ClipReport]) -> Option<String> {
    let noticeable = NOTICEABLE * rig.stored.size;
    // Storage and `strip` have their own errors, which no rate mends.
    let is_costly = |&(take, clip): &(&Take, &ClipReport)| {
        let frames = Frames::new(take.duration(), clip.fps);
        clip.error > noticeable
            && Probe::new(rig, take, &[]).cost_at(frames, clip.worst_moment).distance > noticeable
    };
    let mut costly: Vec<_> = takes.iter().zip(clips).filter(is_costly).collect();
    costly.sort_by(|a, b| b.1.error.total_cmp(&a.1.error));
    let (&(take, worst), others) = costly.split_first()?;

    let percent = |clip: &ClipReport| 100.0 * clip.error / rig.stored.size;
    let mut advice = format!(
        "{} fps costs {:?} {} ({:.2}% of the rig's size); {}",
        worst.fps,
        take.name,
        Millimetres(worst.error),
        percent(worst),
        remedy(rig, take, worst)
    );
    let other =
        |(_, clip): &(&Take, &ClipReport)| format!("{:?} ({:.2}%)", clip.name, percent(clip));
    if !others.is_empty() {
        let others = others.iter().map(other).collect::<Vec<_>>().join(", ");
        advice += &format!("\nthe rate also costs {others}");
    }
    Some(advice)
}

fn remedy(rig: &Rig, take: &Take, clip: &ClipReport) -> String {
    let own = rate::of_keys(take);
    let finest = own.and_then(|own| own.times(4)).unwrap_or(Fps::whole(960));
    let frames = Frames::new(take.duration(), finest);
    let left = Probe::new(rig, take, &[]).cost_at(frames, clip.worst_moment).distance;
    if left > 0.5 * clip.error {
        return "no rate does better, so key a sudden change as STEP, or spread it over more frames".into();
    }
    match (take.rate, own.filter(|&own| own != clip.fps)) {
        (None, _) => "a higher rate would cost less, and take more bytes".into(),
        (Some(_), None) => "set no rate, and each clip gets one that holds it".into(),
        (Some(_), Some(own)) => {
            format!("it is keyed at {own} fps: set no rate, and each clip gets one that holds it")
        }
    }
}
