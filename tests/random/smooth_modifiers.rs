//! What must hold of every modifier while its target, its ground and its entity move smoothly: nothing
//! pops, and the size of the step hardly matters.

use animbake::*;
use animbake_tests::{Game, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::rigs::{HUMANOID, Species, troupe};

const SECONDS: u32 = 4;

type Drive = Box<dyn Fn(f32, &mut Modifiers, &mut Transform, &Pose)>;

/// One modifier on one rig. Lengths are in its `unit`, which is that of its limb.
struct Trial {
    name: &'static str,
    player: Player,
    modifiers: Modifiers,
    /// Sets the inputs for a time, given the pose of the clips.
    drive: Drive,
    /// Points in the spaces of nodes.
    watched: Vec<(usize, Vec3)>,
    unit: f32,
    /// The most that one of them may move in 1/240 s.
    longest_move: f32,
    /// How far it may be at 10 Hz and at 60 from where it is at 240, from some second on.
    tolerances: Option<[f32; 2]>,
    agrees_from: u32,
}

impl Trial {
    fn play(&self, rate: u32) -> Vec<Vec<Vec3>> {
        let mut game = Game::default();
        let entity = game.character(self.player.clone(), (self.modifiers.clone(),));
        let frames = (0..=SECONDS * rate).map(|frame| {
            let span = if frame == 0 { Time::ZERO } else { Time::hz(rate) };
            game.animator.step_with(&mut game.world, span, |world| {
                type Parts<'a> = (&'a mut Modifiers, &'a mut Transform, &'a Pose);
                let (modifiers, place, pose) = world.query_one_mut::<Parts>(entity).unwrap();
                (self.drive)(frame as f32 / rate as f32, modifiers, place, pose);
            });
            let pose = game.get::<Pose>(entity);
            let at = |&(node, point): &(usize, Vec3)| matrix(pose, node).transform_point3(point);
            self.watched.iter().map(at).collect()
        });
        frames.collect()
    }

    fn check(&self) {
        let name = self.name;
        let apart = |a: &[Vec3], b: &[Vec3]| {
            assert!(a.iter().chain(b).all(|point| point.is_finite()), "{name}");
            a.iter().zip(b).map(|(a, b)| a.distance(*b) / self.unit).fold(0.0, f32::max)
        };
        let fine = self.play(240);
        let longest = fine.windows(2).map(|pair| apart(&pair[0], &pair[1])).fold(0.0, f32::max);
        let gaps = [10, 60].map(|rate| {
            let pairs = self.play(rate).into_iter().zip(fine.iter().step_by(240 / rate as usize));
            pairs
                .skip((self.agrees_from * rate) as usize)
                .map(|(coarse, fine)| apart(&coarse, fine))
                .fold(0.0, f32::max)
        });
        println!("{name}: moves by {longest}, and is {gaps:?} off at 10 and 60 Hz");
        assert!(longest <= self.longest_move, "{name} pops by {longest}");
        let agrees = self.tolerances.is_none_or(|most| gaps[0] <= most[0] && gaps[1] <= most[1]);
        assert!(agrees, "{name} is {gaps:?} off");
    }
}

fn matrix(pose: &Pose, node: usize) -> Affine3A {
    pose.matrices()[node].into()
}

/// A smooth path that stays within 1 of the origin along each axis, and is no faster than 1.5 along any.
fn wander(random: &mut TestRng) -> impl Fn(f32) -> Vec3 + use<> {
    let waves = [(); 3].map(|()| [random.random_range(0.3..1.5), random.random_range(0.0..6.3)]);
    move |time| Vec3::from(waves.map(|[rate, phase]: [f32; 2]| (rate * time + phase).sin()))
}

/// The clips of a drawn rig are noise, so its pose is held.
struct Stage<'a> {
    rig: Rig,
    player: Player,
    pose: Pose,
    weight: f32,
    random: &'a mut TestRng,
}

impl Stage<'_> {
    fn at(&self, node: usize) -> Vec3 {
        matrix(&self.pose, node).translation.into()
    }

    /// `end` and up to `count` of its ancestors, from the top down.
    fn line(&self, end: &str, count: usize) -> Vec<usize> {
        let up = std::iter::successors(self.rig.node(end).ok(), |&node| self.rig.parent(node));
        Vec::from_iter(up.take(count + 1)).into_iter().rev().collect()
    }

    /// The length of a line, if each of its bones has a fair part of that. Exporters stack nodes a
    /// rounding apart, and a move of such a line cannot be measured.
    fn length(&self, line: &[usize]) -> Option<f32> {
        let bones = line.windows(2).map(|pair| self.at(pair[0]).distance(self.at(pair[1])));
        let length: f32 = bones.clone().sum();
        let is_even = bones.fold(f32::MAX, f32::min) > 0.25 * length / line.len() as f32;
        (is_even && length > 1e-5 * self.at(line[0]).length()).then_some(length)
    }

    fn trial(
        &self,
        name: &'static str,
        line: &[usize],
        modifier: impl Modifier,
        drive: Drive,
    ) -> Option<Trial> {
        Some(Trial {
            name,
            player: self.player.clone(),
            modifiers: Modifiers::new().with(modifier),
            drive,
            watched: line.iter().map(|&node| (node, Vec3::ZERO)).collect(),
            unit: self.length(line)?,
            // The middle of a straight limb starts to bend at any speed.
            longest_move: 0.15,
            tolerances: Some([1e-3; 2]),
            agrees_from: 0,
        })
    }

    /// The target goes right round, and nearly overhead. A swing across the back begins with a step, so
    /// the rates are held to agree once the target has stopped.
    fn look(&mut self, head: &str) -> Option<Trial> {
        let count = self.random.random_range(0..3);
        let line = self.line(head, count);
        let node = *line.last()?;
        let above = line[..line.len() - 1].iter().map(|&node| (self.rig.name(node), 0.3));
        let goal = IkGoal::look_at(&self.rig, head, [0.0, 0.0, 1.0]).ok()?.spread(above).ok()?;
        let goal = goal.limit([0.7, 1.5, 2.8, 4.0, 4.0][self.random.random_range(0..5)]).ok()?;
        let path = wander(self.random);
        let weight = self.weight;
        let eye = self.at(node);
        let far = 20.0 * self.rig.size();
        let drive = move |time: f32, modifiers: &mut Modifiers, _: &mut Transform, _: &Pose| {
            let time = time.min(2.5);
            let turn =
                Quat::from_rotation_y(2.6 * time) * Quat::from_rotation_x(1.4 * path(time).x);
            let goal = modifiers.get_mut::<IkGoal>(0).unwrap();
            goal.target = (eye + turn * Vec3::Z * far).into();
            goal.weight = weight;
        };
        // A unit is then a radian.
        let scale = matrix(&self.pose, node).z_axis.length();
        Some(Trial {
            name: "a look",
            player: self.player.clone(),
            modifiers: Modifiers::new().with(goal),
            drive: Box::new(drive),
            watched: [Vec3::Y, Vec3::Z].map(|axis| (node, axis * far / scale)).into(),
            unit: far,
            longest_move: 0.2,
            tolerances: Some([2e-3; 2]),
            agrees_from: SECONDS,
        })
    }

    /// The target goes in and out of reach, on the limb's side of its top.
    fn two_bones(&mut self, [upper, middle, end]: &[String; 3]) -> Option<Trial> {
        let line = self.line(end, 2);
        let goal = IkGoal::two_bone(&self.rig, upper, middle, end).ok()?;
        let top = self.at(line[0]);
        let length = self.length(&line)?;
        let way = (self.at(line[2]) - top).try_normalize()?;
        let path = wander(self.random);
        let weight = self.weight;
        let drive = move |time: f32, modifiers: &mut Modifiers, _: &mut Transform, _: &Pose| {
            let goal = modifiers.get_mut::<IkGoal>(0).unwrap();
            goal.target = (top + (0.8 * way + 0.35 * path(time)) * length).into();
            goal.weight = weight;
        };
        self.trial("two bones", &line, goal, Box::new(drive))
    }

    /// The target goes right round. Many poses reach it, so only the end is held to agree, and only
    /// where no limit can trap it.
    fn chain(&mut self, end: &str, is_limited: bool) -> Option<Trial> {
        let count = self.random.random_range(2..12);
        let line = self.line(end, count);
        let limit = if is_limited { self.random.random_range(0.2..1.5) } else { 4.0 };
        let chain = IkChain::new(&self.rig, self.rig.name(line[0]), end).ok()?.limit(limit).ok()?;
        let top = self.at(line[0]);
        let length = self.length(&line)?;
        // The other bones cannot bring the end nearer to the top than they leave the longest.
        let bones = line.windows(2).map(|pair| self.at(pair[0]).distance(self.at(pair[1])));
        let nearest = (2.0 * bones.fold(0.0, f32::max) - 0.9 * length).max(0.3 * length);
        let path = wander(self.random);
        let weight = if is_limited { self.weight } else { 1.0 };
        let drive = move |time: f32, modifiers: &mut Modifiers, _: &mut Transform, _: &Pose| {
            let turn = Quat::from_rotation_y(1.6 * time) * Quat::from_rotation_x(path(time).x);
            let distance = nearest + (length - nearest) * (0.5 + 0.6 * path(time).y).max(0.0);
            let chain = modifiers.get_mut::<IkChain>(0).unwrap();
            chain.target = (top + turn * Vec3::Z * distance).into();
            chain.weight = weight;
        };
        let trial = self.trial("a limited chain", &line, chain, Box::new(drive))?;
        if is_limited {
            return Some(Trial { tolerances: None, ..trial });
        }
        let watched = vec![(*line.last()?, Vec3::ZERO)];
        Some(Trial { name: "a chain's end", watched, tolerances: Some([0.04; 2]), ..trial })
    }

    /// The entity wanders over waves.
    fn feet(&mut self, limb: &[String; 3], locks: bool) -> Option<Trial> {
        let line = self.line(&limb[2], 2);
        let hips = self.rig.name(self.rig.parent(line[0])?);
        let mut feet =
            FootPlacement::new(&self.rig, hips, [limb.each_ref().map(String::as_str)]).ok()?;
        let foot = line[2];
        feet.locks = locks;
        feet.weight = self.weight;
        // A folded leg may have its ankle pulled through its hip.
        let leg = self
            .length(&line)
            .filter(|leg| self.at(line[0]).distance(self.at(line[2])) > 0.7 * leg)?;
        let path = wander(self.random);
        let drive =
            move |time: f32, modifiers: &mut Modifiers, place: &mut Transform, pose: &Pose| {
                // Turning moves a finger that is far from the origin by many of its lengths.
                let swing = 0.1 * (leg / matrix(pose, foot).translation.length()).min(1.0);
                let at = path(time) * Vec3::new(0.5, 0.1, 0.5) * leg;
                *place = Transform::new(at, Quat::from_rotation_y(swing * path(time).y), [1.0; 3]);
                let ankle = (place.to_matrix() * pose.matrices()[foot]).translation();
                let (height, normal) = waves(leg)(ankle).unwrap();
                modifiers.get_mut::<FootPlacement>(0).unwrap().set_ground(0, height, normal);
            };
        let trial = self.trial(
            if locks { "a locked foot" } else { "a foot" },
            &line,
            feet,
            Box::new(drive),
        )?;
        // A locked foot takes a step of its own in the first frame that strains it, so sooner or later.
        Some(Trial { tolerances: (!locks).then_some([0.1; 2]), ..trial })
    }

    fn spring(&mut self, end: &str) -> Option<Trial> {
        let count = self.random.random_range(1..6);
        let line = self.line(end, count);
        let mut chain = SpringChain::new(&self.rig, self.rig.name(line[0]), end).ok()?;
        let length = self.length(&line).filter(|_| line.len() > 1)?;
        chain.weight = self.weight;
        chain.gravity = [0.0, -2.0 * length, 0.0];
        let path = wander(self.random);
        let drive = move |time: f32, _: &mut Modifiers, place: &mut Transform, _: &Pose| {
            place.translation = (path(time) * length * 0.5).into();
        };
        let trial = self.trial("a spring chain", &line, chain, Box::new(drive))?;
        Some(Trial { tolerances: Some([0.005, 0.001]), ..trial })
    }
}

fn waves(leg: f32) -> impl Fn([f32; 3]) -> Option<(f32, [f32; 3])> {
    move |[x, _, z]| {
        let (sin, cos) = ((0.6 * x + z) / leg).sin_cos();
        Some((0.2 * leg * sin, [-0.12 * cos, 1.0, -0.2 * cos]))
    }
}

/// The humanoid walks over waves on locked feet, while the game moves it at another speed than its clip's.
fn walk(random: &mut TestRng) -> Trial {
    let library = &HUMANOID.libraries[0];
    let rig = library.rig();
    let legs = HUMANOID.limbs.iter().map(|limb| limb.each_ref().map(String::as_str));
    let feet = FootPlacement::new(&rig, "hips", legs).unwrap().locked();
    let speed = random.random_range(1.0..1.4);
    let start = random.random_range(0.0..6.0);
    let drive = move |time: f32, modifiers: &mut Modifiers, place: &mut Transform, pose: &Pose| {
        let z = start + speed * time;
        place.translation = [0.0, waves(1.0)([0.0, 0.0, z]).unwrap().0, z];
        modifiers.get_mut::<FootPlacement>(0).unwrap().find_ground(pose, place, waves(1.0));
    };
    Trial {
        name: "a walk",
        player: Player::new(library.clip("walk").unwrap()),
        modifiers: Modifiers::new().with(feet),
        drive: Box::new(drive),
        watched: ["hips", "foot_l", "foot_r"]
            .map(|name| (rig.node(name).unwrap(), Vec3::ZERO))
            .into(),
        unit: 0.84,
        longest_move: 0.03,
        tolerances: Some([0.18, 0.04]),
        agrees_from: 0,
    }
}

/// Gives how many trials the rig had the bones for.
fn check(species: &Species, random: &mut TestRng) -> usize {
    let library = &species.libraries[0];
    let clip = library.clip("idle").unwrap();
    let mut pose = Pose::new(&library.rig());
    pose.sample(&clip, Time::ZERO).unwrap();
    let weight = random.random_range(0.1..1.5f32).min(1.0);
    let player = Player::new(clip.looped().speed(0.0));
    let mut stage = Stage { rig: library.rig(), player, pose, weight, random };
    let mut trials = Vec::from_iter(stage.look(&species.head));
    for limb in &species.limbs {
        trials.extend(stage.two_bones(limb));
        trials.extend([false, true].into_iter().flat_map(|limited| stage.chain(&limb[2], limited)));
        trials.extend([false, true].into_iter().flat_map(|locks| stage.feet(limb, locks)));
        trials.extend(stage.spring(&limb[2]));
    }
    trials.iter().for_each(Trial::check);
    trials.len()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn no_modifier_pops_or_depends_on_the_size_of_the_step(troupe in troupe(), seed: [u8; 32]) {
        let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        walk(random).check();
        prop_assert!(troupe.iter().map(|species| check(species, random)).sum::<usize>() >= 7);
    }
}

#[test]
#[ignore = "it needs a folder of real glTF files, named by ANIMBAKE_CORPUS"]
fn no_modifier_pops_or_depends_on_the_size_of_the_step_on_real_rigs() {
    let mut runner = TestRunner::new(seeded(1));
    let random = runner.rng();
    let trials = crate::corpus().filter(|library| library.rig().node_count() > 0).map(|library| {
        (0..3).map(|_| check(&Species::like(&library.rig(), random), random)).sum::<usize>()
    });
    assert!(trials.sum::<usize>() > 100);
}
