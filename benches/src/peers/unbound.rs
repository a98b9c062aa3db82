//! Unbound float tweens, beside a bare loop over `keyframe::ease`.

use animbake::hecs::World;
use animbake::motion::tween_value;
use animbake::{Animator, Ease, secs};
use anyhow::{Result, ensure};
use keyframe::functions::EaseInOutQuad;

use crate::table::print_row;
use crate::timing::{in_turn, timed};
use crate::workload::{FRAME, phase};

const COUNT: usize = 100_000;
const SECONDS: f64 = 60.0;
const ROUNDS: usize = 50;

/// The least that a tween could be: no handle, pause, speed, end or event.
struct Bare {
    from: f32,
    to: f32,
    elapsed: f64,
    duration: f64,
    value: f32,
}

pub fn run() -> Result<()> {
    let mut world = World::new();
    let mut animator = Animator::new();
    let (mut handles, mut bare) = (Vec::new(), Vec::new());
    for index in 0..COUNT {
        let (from, to, elapsed) = (1.0, (index % 100) as f32, phase(index) * SECONDS * 0.9);
        let handle =
            animator.play(None, tween_value(from).to(to, secs(SECONDS)).ease(Ease::InOutQuad))?;
        animator.motions(handle).seek(&mut world, secs(elapsed));
        handles.push(handle);
        bare.push(Bare { from, to, elapsed, duration: SECONDS, value: from });
    }

    for (name, reads) in [("step", false), ("step, and read each by handle", true)] {
        let mut ours = || {
            timed(|| {
                animator.step(&mut world, FRAME);
                let read =
                    handles.iter().filter(|_| reads).filter_map(|&h| animator.value::<f32>(h));
                reads.then(|| read.sum::<f32>())
            })
        };
        let mut theirs = || {
            timed(|| {
                for tween in &mut bare {
                    tween.elapsed += FRAME.as_secs();
                    tween.value = keyframe::ease(
                        EaseInOutQuad,
                        tween.from,
                        tween.to,
                        tween.elapsed / tween.duration,
                    );
                }
                reads.then(|| bare.iter().map(|tween| tween.value).sum::<f32>())
            })
        };
        let timings = in_turn(ROUNDS, COUNT, [&mut ours, &mut theirs]);
        for (&handle, theirs) in handles.iter().zip(&bare) {
            let ours = animator.value::<f32>(handle).unwrap_or(f32::NAN);
            ensure!(
                (ours - theirs.value).abs() < 1e-3,
                "{ours} is not keyframe's {}",
                theirs.value
            );
        }
        print_row(&format!("100,000 unbound floats: {name}"), "keyframe, bare loop", timings);
    }
    Ok(())
}
