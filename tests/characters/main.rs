//! Characters: events, root motion, blending, attachments, IK and shared clips.

mod attachments;
mod batches;
mod blending;
mod drawing;
mod events;
mod feet;
mod goals_in_motion;
mod hidden_clips;
mod hosts;
mod ik;
mod ik_chains;
mod inertia;
mod locomotion;
mod modifiers;
mod on_gpu;
mod reference;
mod root_motion;
mod spring_bones;
mod step_order;
mod transitions;
mod walking;
mod warping;

use animbake::{ClipEvent, Library, Player, Pose, Sampler, secs};

/// The events of `steps`, in seconds.
fn heard(player: &mut Player, steps: &[f64]) -> Vec<ClipEvent> {
    let mut events = Vec::new();
    steps.iter().for_each(|&step| _ = player.step(secs(step), |event| events.push(event)));
    events
}

fn pose_of(player: &Player) -> Pose {
    let mut pose = Pose::new(&player.rig());
    Sampler::new().sample([(player, &mut pose)]);
    pose
}

fn clips<const N: usize>(library: &Library) -> [animbake::Clip; N] {
    library.clips().collect::<Vec<_>>().try_into().unwrap()
}
