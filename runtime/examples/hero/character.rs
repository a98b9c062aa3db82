//! What the hero is made of.

use animbake::*;

const LEGS: [[&str; 3]; 2] = [["thigh_l", "shin_l", "foot_l"], ["thigh_r", "shin_r", "foot_r"]];

pub fn machine(library: &Library) -> Result<Machine, Error> {
    let state = |name| library.clip(name).map(State::new);
    let gaits = [library.clip("idle")?, library.clip("walk")?, library.clip("run")?];
    let gaits = BlendSpace::by_ground_speed("speed", gaits)?.outside_cycle(0)?;
    let inertial = Fade::inertial(secs(0.25));
    let arms = Machine::builder("arms free")
        .state("arms free", State::empty().fade(secs(0.3)))
        .state("wave", state("wave")?.fade(secs(0.2)))
        .transition("arms free", "wave", When::trigger("wave"));
    let right_arm = Mask::subtree(&library.rig(), "shoulder_r", 0)?;
    // The bundled hero has no clip for a fall.
    let fall = state("fall").or(state("idle"))?;
    Machine::builder("move")
        .layer_machine(Layer::local().masked(&right_arm), arms)
        .state("move", State::new(gaits).fade(inertial))
        .state("fall", fall.fade(secs(0.3)))
        .state("vault", state("vault")?.fade(inertial))
        .state("strike", state("attack")?.fade(inertial))
        .state("strike again", state("attack")?.fade(inertial))
        .state("dead", state("death")?.fade(inertial).holds())
        .transition("move", "fall", When::flag("grounded", false))
        .transition("fall", "move", When::flag("grounded", true).fade(secs(0.2)))
        .transition("move", "vault", When::trigger("vault"))
        .transition("move", "strike", When::trigger("attack"))
        .transition("strike", "strike again", When::trigger("attack").and(When::window("combo")))
        .transition("dead", "move", When::flag("alive", true))
        .transition_from_any("dead", When::flag("alive", false))
        .build()
}

pub fn modifiers(rig: &Rig) -> Result<Modifiers, Error> {
    let mut ragdoll =
        PoseOverride::new(&Pose::new(rig)).masked(&Mask::subtree(rig, "spine", 0)?)?;
    ragdoll.weight = 0.0;
    let gaze = IkGoal::look_at(rig, "head", [0.0, 0.0, 1.0])?.limit(1.2)?;
    let gaze = gaze.spread([("chest", 0.3), ("neck", 0.3)])?.towards([3.0, 2.2, 4.0], 0.0);
    let mut grip = IkGoal::two_bone(rig, "upper_arm_l", "forearm_l", "hand_l")?;
    grip.target = [0.06, 0.0, 0.0];
    grip.rotation = Some([0.0, 0.0, 0.0, 1.0]);
    grip.softness = 0.1;
    let mut modifiers = Modifiers::new()
        .with_named("ragdoll", ragdoll)
        .with_named("feet", FootPlacement::new(rig, "hips", LEGS)?.locked())
        .with_named("gaze", gaze)
        .with_named("grip", grip.in_space_of("hand_r")?);
    // The mannequin is bald.
    if let Ok(mut ponytail) = SpringChain::new(rig, "tail_1", "tail_4") {
        ponytail.stiffness = 60.0;
        ponytail.drag = 6.0;
        ponytail.gravity = [0.0, -5.0, 0.0];
        modifiers.push(ponytail.capsule("chest", [[0.0, -0.2, 0.0], [0.0, 0.15, 0.0]], 0.14)?);
    }
    Ok(modifiers)
}
