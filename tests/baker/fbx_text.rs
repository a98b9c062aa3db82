//! Writes small ASCII FBX files: in metres, at 24 fps, with one take, `move`.

use std::fmt::Write;

/// FBX's ticks in a second.
const SECOND: f64 = 46_186_158_000.0;

/// `KeyAttrFlags`. Cubic keys have tangents that the user set.
pub const STEP: u32 = 0x2;
pub const STEP_NEXT: u32 = 0x102;
pub const LINEAR: u32 = 0x4;
pub const CUBIC: u32 = 0x408;

pub const STACK: usize = 1;
pub const LAYER: usize = 2;

pub struct Fbx {
    objects: String,
    connections: String,
    count: usize,
}

#[derive(Default)]
pub struct Keys<'a> {
    /// Frames and values.
    pub at: &'a [[f64; 2]],
    pub flags: u32,
    /// A second's worth of the slope that every key leaves with, and that the next arrives with.
    pub slope: f64,
    /// The letter of the extrapolation, on both sides.
    pub beyond: Option<char>,
}

impl<'a> Keys<'a> {
    pub fn linear(at: &'a [[f64; 2]]) -> Self {
        Self { at, flags: LINEAR, ..Self::default() }
    }
}

impl Fbx {
    /// Its take is stated to run between these frames.
    pub fn new(frames: [f64; 2]) -> Self {
        let mut file = Self { objects: String::new(), connections: String::new(), count: 0 };
        let [start, stop] = frames.map(ticks);
        let span = format!(
            "P: \"LocalStart\", \"KTime\", \"Time\", \"\",{start}\n\
             P: \"LocalStop\", \"KTime\", \"Time\", \"\",{stop}"
        );
        file.object("AnimationStack", "AnimStack::move", "", &properties(&span));
        file.layer("");
        file
    }

    pub fn object(&mut self, kind: &str, name: &str, class: &str, body: &str) -> usize {
        self.count += 1;
        let id = self.count;
        writeln!(self.objects, "{kind}: {id}, \"{name}\", \"{class}\" {{\n{body}\n}}").unwrap();
        id
    }

    pub fn child(
        &mut self,
        parent: usize,
        kind: &str,
        name: &str,
        class: &str,
        body: &str,
    ) -> usize {
        let id = self.object(kind, name, class, body);
        writeln!(self.connections, "C: \"OO\",{id},{parent}").unwrap();
        id
    }

    pub fn connect(&mut self, id: usize, to: usize, property: &str) {
        writeln!(self.connections, "C: \"OP\",{id},{to}, \"{property}\"").unwrap();
    }

    pub fn layer(&mut self, own: &str) -> usize {
        self.child(STACK, "AnimationLayer", "AnimLayer::layer", "", &properties(own))
    }

    pub fn node(&mut self, name: &str, own: &str) -> usize {
        self.child(0, "Model", &format!("Model::{name}"), "Null", &properties(own))
    }

    /// `component` is `X`, `Y` or `Z`, or the name of a property that has only one.
    pub fn key(&mut self, layer: usize, id: usize, property: &str, component: &str, keys: Keys) {
        let list =
            |numbers: Vec<String>| format!("*{} {{ a: {} }}", numbers.len(), numbers.join(","));
        let times = list(keys.at.iter().map(|key| ticks(key[0]).to_string()).collect());
        let values = list(keys.at.iter().map(|key| key[1].to_string()).collect());
        // ASCII files hold these floats as their bits. The third packs two weights of a third.
        let slope = (keys.slope as f32).to_bits() as i32;
        let mut body = format!(
            "KeyTime: {times}\nKeyValueFloat: {values}\nKeyAttrFlags: *1 {{ a: {} }}\n\
             KeyAttrDataFloat: *4 {{ a: {slope},{slope},218434821,0 }}\n\
             KeyAttrRefCount: *1 {{ a: {} }}",
            keys.flags,
            keys.at.len()
        );
        for (side, letter) in ["Pre", "Post"].into_iter().filter_map(|it| Some((it, keys.beyond?)))
        {
            write!(body, "\n{side}-Extrapolation: {{\nType: {letter}\nRepetition: -1\n}}").unwrap();
        }
        let holder = self.child(layer, "AnimationCurveNode", "AnimCurveNode::", "", "");
        let curve = self.object("AnimationCurve", "AnimCurve::", "", &body);
        self.connect(holder, id, property);
        self.connect(curve, holder, &format!("d|{component}"));
    }

    pub fn text(&self) -> String {
        let settings = "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",100\n\
                        P: \"TimeMode\", \"enum\", \"\", \"\",11";
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n\
             Creator: \"FBX SDK/FBX Plugins version 2014.1\"\n}}\nGlobalSettings: {{\n{}\n}}\n\
             Objects: {{\n{}}}\nConnections: {{\n{}}}\nTakes: {{\n}}",
            properties(settings),
            self.objects,
            self.connections
        )
    }
}

pub fn properties(lines: &str) -> String {
    format!("Properties70: {{\n{lines}\n}}")
}

fn ticks(frame: f64) -> i64 {
    (frame * SECOND / 24.0).round() as i64
}
