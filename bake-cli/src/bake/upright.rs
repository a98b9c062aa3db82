//! Gives a source its unit and its upright: those that were asked for, or that its body tells.

use glam::DVec3;

use super::Settings;
use super::curves::Sampler;
use super::pose::{self, Pose};
use super::settings::Axis;
use crate::import::{Scene, put_upright};
use crate::retarget::{BoneMap, Summary};

/// A person's leg in metres, from a child's to a giant's.
const LEG: std::ops::Range<f64> = 0.5..1.3;
const UNITS: [(f64, &str); 2] = [(0.01, "centimetres"), (0.001, "millimetres")];
/// A larger scene is no one figure, and is slow to search for one.
const MOST_NODES: usize = 5000;
/// A direction lies along an axis if it is within about 30° of it.
const ALONG: f64 = 0.85;

/// Scales and turns `scene`, and returns a note on each change that nobody asked for.
pub fn settle(scene: &mut Scene, settings: &Settings, bone_map: &BoneMap) -> Vec<String> {
    let is_open = settings.scale.is_none() || settings.up.is_none();
    let person =
        (is_open && scene.nodes.len() <= MOST_NODES).then(|| Person::of(scene, bone_map)).flatten();
    let mut notes = Vec::new();
    let mut up = settings.up.unwrap_or(Axis::Y);
    let mut scale = settings.scale.map_or(1.0, |factor| factor.0);
    if let Some(person) = person {
        if let Some(axis) = person.up(scene).filter(|_| settings.up.is_none()) {
            notes.push(format!("its figure stands along +{axis:?}, so it is turned upright"));
            up = axis;
        }
        let leg = person.leg();
        let unit = UNITS.into_iter().find(|(metres, _)| LEG.contains(&(leg * metres)));
        let is_biped = || person.postures(scene).any(|posture| posture.is_some());
        if let Some((metres, name)) = unit.filter(|_| settings.scale.is_none() && is_biped()) {
            // A skin has a mesh, which the game may well draw in that unit, or scale for itself.
            let verdict = if scene.skins.is_empty() {
                scale = metres;
                format!("so it is taken to be in {name}")
            } else {
                format!("and stay so, as its mesh is; for metres, set its scale to {metres}")
            };
            notes.push(format!("its figure's legs are {leg:.0} long, {verdict}"));
        }
    }
    put_upright(scene, scale, up as usize);
    notes
}

/// The nodes of a humanoid that show its size and how it stands.
struct Person {
    parents: Vec<Option<usize>>,
    rest: Pose,
    head: usize,
    /// For each side: the hip, the knee and the ankle.
    legs: [[usize; 3]; 2],
}

impl Person {
    fn of(scene: &Scene, bone_map: &BoneMap) -> Option<Self> {
        let body = Summary::of_scene(scene, bone_map).ok().filter(Summary::is_human)?;
        let node = |part: &str| {
            let name = body.parts.iter().find(|found| found.part == part)?.nodes.first()?;
            scene.nodes.iter().position(|node| &node.name == name)
        };
        let leg = |side: &str| {
            let [hip, knee, ankle] =
                ["upper-leg", "lower-leg", "foot"].map(|part| node(&format!("{side}-{part}")));
            Some([hip?, knee?, ankle?])
        };
        Some(Self {
            parents: scene.nodes.iter().map(|node| node.parent).collect(),
            rest: scene.nodes.iter().flat_map(|node| pose::values_of(node.rest)).collect(),
            head: node("head").or_else(|| node("left-upper-arm"))?,
            legs: [leg("left")?, leg("right")?],
        })
    }

    fn place(&self, pose: &Pose, node: usize) -> DVec3 {
        pose::model_affine(pose, &self.parents, Some(node)).translation
    }

    fn leg(&self) -> f64 {
        let [hip, knee, ankle] = self.legs[0].map(|node| self.place(&self.rest, node));
        hip.distance(knee) + knee.distance(ankle)
    }

    /// The way from its feet to its head, if it is stretched out as no four-legged animal is.
    fn posture(&self, pose: &Pose) -> Option<DVec3> {
        let middle = |joint: usize| {
            self.legs.map(|leg| self.place(pose, leg[joint])).iter().sum::<DVec3>() / 2.0
        };
        let legs = (middle(0) - middle(2)).try_normalize()?;
        let trunk = (self.place(pose, self.head) - middle(0)).try_normalize()?;
        (legs.dot(trunk) > ALONG).then(|| (legs + trunk).normalize())
    }

    /// At rest, and then as each clip starts and ends.
    fn postures(&self, scene: &Scene) -> impl Iterator<Item = Option<DVec3>> {
        let of_clips = scene.clips.iter().flat_map(|clip| {
            let mut sampler = Sampler::of_nodes(self.rest.clone(), clip);
            [clip.first_key, clip.duration].map(|time| self.posture(sampler.at(time)))
        });
        [self.posture(&self.rest)].into_iter().chain(of_clips)
    }

    /// The axis that it rests along, unless a clip stands it along +Y, as some exporters' do.
    fn up(&self, scene: &Scene) -> Option<Axis> {
        let at_rest = self.posture(&self.rest)?;
        let axis = [Axis::X, Axis::Z].into_iter().find(|&axis| at_rest[axis as usize] > ALONG)?;
        let stands = self.postures(scene).flatten().any(|posture| posture.y > ALONG);
        (!stands).then_some(axis)
    }
}
