//! A game on any host, which takes random calls and notes all that can be seen of it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use animbake::host::{Entity, call, entity};
use animbake::motion::*;
use animbake::*;

use crate::calls::{Call, Subject};
use crate::cast::{KINDS, gpu_modifiers, parts};
use crate::hosts::{Parts, Store};
use crate::rigs::{Species, Troupe};

/// For [`Game::step`].
pub const NO_EDIT: u8 = 2;

pub struct Game<H> {
    pub host: H,
    pub animator: Animator<H>,
    /// Whether the game's own eases, setters, rules, hooks and callbacks sometimes panic.
    pub may_panic: bool,
    /// Whether its closures edit a pose, and whether characters may move to the GPU. Both start as true.
    pub may_edit: bool,
    pub has_gpu: bool,
    pub inputs: Inputs,
    /// How often each motion has ended.
    pub endings: Arc<Mutex<Vec<u32>>>,
    troupe: Troupe,
    /// Two for each of the troupe.
    details: Vec<[Detail; 2]>,
}

/// What a snapshot leaves to the game to rewind.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Each entity as it was spawned.
    pub cast: BTreeMap<Entity, Parts>,
    views: BTreeMap<Entity, View>,
    spawned: u32,
    library: usize,
}

#[derive(Clone, Copy, Default)]
struct View {
    is_culled: bool,
    interval: u16,
    detail: Option<usize>,
    is_on_gpu: bool,
}

/// What one step showed. It has no events if it panicked.
#[derive(Debug, PartialEq)]
pub struct Frame {
    pub events: Option<Vec<Event>>,
    pub hashes: Vec<(Entity, [u64; 3])>,
}

impl<H: Store> Game<H> {
    /// One entity of each kind, and a `crowd` more of the first four kinds. The rigs take turns.
    pub fn new(mut animator: Animator<H>, troupe: &Troupe, crowd: u32, may_panic: bool) -> Self {
        animator.on_exit("dead", move |_, _, _| _ = may_panic && crate::fail());
        animator.on_enter("attack", |animator, _, entity| {
            animator.play(entity, tween(SCALE_Y).punch(0.2, 2, secs(0.3))).unwrap();
        });
        let details = troupe.iter().map(|species| {
            let ending_at =
                |node: &str| Detail::ending_at(&species.libraries[0].rig(), [node]).unwrap();
            [
                ending_at(&species.spine),
                ending_at(species.limbs.first().map_or(&species.head, |limb| &limb[1])),
            ]
        });
        let details = details.collect();
        let (host, inputs, endings) = Default::default();
        let mut game = Self {
            host,
            animator,
            may_panic,
            may_edit: true,
            has_gpu: true,
            inputs,
            endings,
            troupe: troupe.clone(),
            details,
        };
        (0..KINDS).for_each(|kind| game.spawn(kind, 0.3, entity(0, 0)));
        for (n, kind) in (0..crowd).zip([0, 1, 2, 2, 3, 2, 2].into_iter().cycle()) {
            game.spawn(kind, n as f32 / crowd as f32, entity(0, 0));
        }
        game
    }

    fn species(&self, entity: Entity) -> usize {
        (entity.id() as usize + self.troupe[self.troupe.len() - 1].spine.len()) % self.troupe.len()
    }

    pub fn library(&self, entity: Entity) -> Library {
        self.troupe[self.species(entity)].libraries[self.inputs.library].clone()
    }

    fn spawn(&mut self, kind: u8, amount: f32, other: Entity) {
        let entity = entity(self.inputs.spawned, 0);
        let parts =
            parts(kind, &self.troupe[self.species(entity)], &self.library(entity), amount, other);
        self.inputs.spawned += 1;
        self.inputs.cast.insert(entity, parts.clone());
        self.host.add(entity, parts);
    }

    /// Most calls go to the first few entities, so that they meet.
    fn someone(&self, who: u8) -> Entity {
        let count = self.inputs.cast.len();
        let index = [0, 1, usize::from(who / 4) % count.min(8), count - 1][usize::from(who % 4)];
        *self.inputs.cast.keys().nth(index).unwrap()
    }

    pub fn make(&mut self, call: Call) {
        let (entity, other) = (self.someone(call.who), self.someone(call.choice));
        let library = &self.library(entity);
        _ = self.caught(|game| match call.subject {
            Subject::Player => _ = game.host.find(entity).map(|own| call.on_player(own, library)),
            Subject::Machine => _ = call.on_machine(game, entity),
            Subject::Modifiers => _ = call.on_modifiers(&mut game.host, entity),
            Subject::Pose => game.change_view(call, entity),
            Subject::Motion => game.start(call, entity, other),
            Subject::Control => call.on_motions(game, entity),
            Subject::Gpu if call.action.is_multiple_of(2) => {
                let species = &game.troupe[game.species(entity)];
                let new = gpu_modifiers(species, u64::from(call.amount.to_bits()));
                game.host.find(entity).into_iter().for_each(|own| new.clone_into(own));
            }
            Subject::Gpu => game.move_to_gpu(entity, call.amount < 0.7),
            Subject::World => match call.action % 4 {
                0 if game.inputs.cast.len() > 3 => {
                    game.inputs.cast.remove(&entity);
                    game.host.take_out(entity);
                }
                1 => {
                    game.inputs.library ^= 1;
                    for Species { libraries, .. } in game.troupe.iter().map(|species| &**species) {
                        let [old, new] =
                            [1, 0].map(|other| &libraries[game.inputs.library ^ other]);
                        Reload::new(old, new).unwrap().host(&mut game.host);
                    }
                }
                _ => game.spawn(call.choice, call.amount, entity),
            },
        });
    }

    fn change_view(&mut self, call: Call, entity: Entity) {
        let view = self.inputs.views.entry(entity).or_default();
        match call.action % 3 {
            0 => view.is_culled ^= true,
            1 => view.interval = call.pick(4) as u16,
            _ => view.detail = [None, Some(0), Some(1)][call.pick(3)],
        }
        self.apply_view(entity);
    }

    /// Or back.
    pub fn move_to_gpu(&mut self, entity: Entity, is_on: bool) {
        self.inputs.views.entry(entity).or_default().is_on_gpu = is_on && self.has_gpu;
        self.apply_view(entity);
    }

    fn apply_view(&mut self, entity: Entity) {
        let view = self.inputs.views.get(&entity).copied().unwrap_or_default();
        self.host.set_on_gpu(entity, view.is_on_gpu);
        let details = &self.details[self.species(entity)];
        if let Some(pose) = self.host.find::<Pose>(entity) {
            pose.set_culled(view.is_culled);
            pose.set_interval(view.interval);
            pose.set_detail(view.detail.map(|detail| &details[detail])).unwrap();
        }
    }

    fn start(&mut self, made: Call, entity: Entity, other: Entity) {
        let touchy = Property::<Transform, f32>::new(
            |place| place.scale[2],
            |place, value| _ = (value > 1.7 && crate::fail(), place.scale[2] = value),
        );
        let brittle = Ease::Custom(|t| if (0.4..0.6).contains(&t) { crate::fail() } else { t });
        let motion = match (self.may_panic, made.choice % 16) {
            (true, 0) => tween(SCALE_X).to(2.0, made.time()).ease(brittle).into(),
            (true, 1) => sequence![tween(touchy).to(2.0, made.time()), marker("after")],
            (true, 2) => call::<H>(|_, _, _| crate::fail()).delay(made.time()),
            _ => made.motion(&self.library(entity), other),
        };
        let Ok(handle) = self.animator.play(entity, motion) else { return };

        let endings = self.endings.clone();
        let number = endings.lock().map(|mut all| (all.len(), all.push(0)).0).unwrap();
        let mut motions = self.animator.motions(handle);
        motions.on_event(move |_, _, event| {
            if let MotionEventKind::Finished | MotionEventKind::Cancelled(_) = event.kind {
                endings.lock().unwrap()[number] += 1;
            }
        });
        if made.who > 200 {
            motions.replace_others(&mut self.host);
        }
    }

    /// Some steps edit the first character's pose, before or after its modifiers.
    pub fn step(&mut self, span: Time, edits: u8) -> Frame {
        let first = self.someone(0);
        let may_edit = self.may_edit;
        let edit = |wanted: bool, node: usize| {
            move |host: &mut H| {
                if let Some(pose) = host.find::<Pose>(first).filter(|_| wanted && may_edit) {
                    pose.set_local(node % pose.rig().node_count(), Transform::at([0.0, 0.2, 0.1]));
                }
            }
        };
        let events = self.caught(|Self { animator, host, .. }| match edits % 8 {
            0 => animator.step_with(host, span, edit(true, 2)),
            1 => animator.step_around(host, span, edit(edits > 127, 1), edit(true, 14)),
            _ => animator.step(host, span),
        });
        Frame { events: events.map(|events| events.to_vec()), hashes: self.hashes() }
    }

    /// Lets only the game's own panics pass.
    fn caught<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        match catch_unwind(AssertUnwindSafe(|| work(self))) {
            Err(panic) if !panic.is::<crate::Failure>() => std::panic::resume_unwind(panic),
            outcome => outcome.ok(),
        }
    }

    /// A character's pose, wherever it is posed.
    pub fn pose(&mut self, entity: Entity) -> Option<Pose> {
        let mut pose = self.host.find::<Pose>(entity)?.clone();
        assert!(!pose.is_empty() || self.animator.read_pose(&mut self.host, entity, &mut pose));
        Some(pose)
    }

    /// An entity's transform, local transforms and skin, none of which may be NaN.
    pub fn numbers(&mut self, entity: Entity) -> [Vec<f32>; 3] {
        let place = *self.host.find::<Transform>(entity).unwrap();
        let locals = self.pose(entity).map_or(vec![], |pose| {
            (0..pose.matrices().len()).map(|node| pose.local(node)).collect()
        });
        let skin = self.host.find::<Skin>(entity).map_or(&[][..], |skin| skin.as_bytes());
        let numbers = [bytemuck::bytes_of(&place), bytemuck::cast_slice(&locals), skin]
            .map(bytemuck::pod_collect_to_vec::<u8, f32>);
        assert!(numbers.iter().flatten().all(|n| n.is_finite()), "{entity:?} has {numbers:?}");
        numbers
    }

    pub fn hashes(&mut self) -> Vec<(Entity, [u64; 3])> {
        let hash = |numbers: Vec<f32>| {
            let mut hasher = DefaultHasher::new();
            bytemuck::cast_slice::<f32, u8>(&numbers).hash(&mut hasher);
            hasher.finish()
        };
        let cast: Vec<Entity> = self.inputs.cast.keys().copied().collect();
        cast.into_iter().map(|entity| (entity, self.numbers(entity).map(hash))).collect()
    }

    pub fn capture(&mut self, snapshot: &mut Snapshot) -> Inputs {
        self.animator.capture(&mut self.host, snapshot);
        let mut inputs = self.inputs.clone();
        for (&entity, parts) in &mut inputs.cast {
            parts.transforms = self.host.find::<Transform>(entity).copied();
        }
        inputs
    }

    /// Rewinds entities and inputs as the manual tells a game to, and has the animator do the rest.
    pub fn restore(&mut self, snapshot: &Snapshot, inputs: Inputs) {
        let now = std::mem::replace(&mut self.inputs, inputs.clone());
        let late = now.cast.keys().filter(|entity| !inputs.cast.contains_key(entity));
        late.for_each(|&entity| self.host.take_out(entity));
        for (entity, parts) in inputs.cast {
            if !now.cast.contains_key(&entity) {
                self.host.add(entity, parts.clone());
            }
            // A motion that starts after the capture may move any transform.
            *self.host.find(entity).unwrap() = parts.transforms.unwrap();
            self.apply_view(entity);
        }
        _ = self.caught(|game| game.animator.restore(&mut game.host, snapshot));
    }

    /// Makes each call, and steps after most.
    pub fn play(&mut self, script: &[(Call, u8)]) -> Vec<Frame> {
        let spans = [Time::hz(60), Time::hz(60), secs(0.07), secs(0.21), Time::ZERO, secs(1.3)];
        let turn = |&(call, step): &(Call, u8)| {
            self.make(call);
            let span = spans.get(usize::from(step) % 9)?;
            Some(self.step(*span, step / 9))
        };
        script.iter().filter_map(turn).collect()
    }
}
