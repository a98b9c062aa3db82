//! Draws a machine for Graphviz.

use super::graph::{Node, Transition};
use super::{Machine, When, outline};

impl Machine {
    /// The machine as a Graphviz graph. The default state has a double border, and the current one
    /// is filled. Dashed arrows show where one-shots lead.
    pub fn to_dot(&self) -> String {
        let mut lines = vec!["node [shape=box, style=rounded];".to_owned()];
        for (number, machine) in self.layers().enumerate() {
            let prefix = if number == 0 { String::new() } else { format!("layer{number}_") };
            machine.draw(&prefix, &mut lines);
        }
        format!("digraph {{\n  {}\n}}\n", lines.join("\n  "))
    }

    /// `prefix` keeps its nodes apart from those of other layers' machines.
    fn draw(&self, prefix: &str, lines: &mut Vec<String>) {
        let graph = &self.graph;
        let arrow = |from: &str, Transition { to, when, .. }: &Transition| {
            format!("{from} -> {prefix}s{to} [label={}];", quoted(&conditions(when)))
        };
        for (index, node) in (0..).zip(&graph.nodes) {
            let label = quoted(&describe(graph.keys.name(index), node, graph.base_layer));
            let border = if index == graph.keys.default { ", peripheries=2" } else { "" };
            let fill = if index == self.current { ", style=\"rounded,filled\"" } else { "" };
            let id = format!("{prefix}s{index}");
            lines.push(format!("{id} [label={label}{border}{fill}];"));
            if let Some(next) = graph.ends_in(index) {
                lines.push(format!("{id} -> {prefix}s{next} [label=\"ends\", style=dashed];"));
            }
            lines.extend(node.transitions.iter().map(|own| arrow(&id, own)));
        }
        lines.extend(graph.from_any.iter().map(|own| arrow(&format!("{prefix}any"), own)));
    }
}

fn describe(name: &str, Node { state, .. }: &Node, base_layer: usize) -> String {
    let choices = state.playbacks().map(|playback| playback.subject.clip_names().join(", "));
    let clips = choices.reduce(|a, b| format!("{a} or {b}")).unwrap_or("nothing".into());
    let clips = state.database.as_ref().map_or(clips, |own| format!("matches {}", own.name()));
    format!("{name}\n{clips}\nlayer {}, priority {}", base_layer + state.layer, state.priority)
}

fn conditions(when: &When) -> String {
    let lines = when.conditions.iter().map(|condition| outline::condition(condition).text);
    let fade = when.fade.map(|fade| format!("fade {}", fade.duration()));
    lines.chain(fade).collect::<Vec<_>>().join("\n")
}

fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", escaped.replace('\n', "\\n"))
}
