//! Draws a machine for Graphviz.

use super::graph::Node;
use super::{Machine, When};
use crate::player::Subject;

impl Machine {
    /// The machine as a Graphviz graph. The default state has a double border, and the current one
    /// is filled. Dashed arrows show where one-shots lead.
    pub fn to_dot(&self) -> String {
        let graph = &self.graph;
        let mut lines = vec!["node [shape=box, style=rounded];".to_owned()];
        let mut from_any = Vec::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let label = quoted(&describe(&graph.keys.names[index], node));
            let border = if index == graph.keys.default { ", peripheries=2" } else { "" };
            let fill = if index == self.current { ", style=\"rounded,filled\"" } else { "" };
            lines.push(format!("s{index} [label={label}{border}{fill}];"));
            let next =
                node.successor.or((index != graph.keys.default).then_some(graph.keys.default));
            if let Some(next) = next.filter(|_| !node.state.playback.is_endless()) {
                lines.push(format!("s{index} -> s{next} [label=\"ends\", style=dashed];"));
            }
            for transition in &node.transitions {
                let arrow = format!(
                    "-> s{} [label={}];",
                    transition.to,
                    quoted(&conditions(&transition.when))
                );
                match transition.from_any {
                    false => lines.push(format!("s{index} {arrow}")),
                    true if !from_any.contains(&arrow) => from_any.push(arrow),
                    true => {}
                }
            }
        }
        lines.extend(from_any.into_iter().map(|arrow| format!("any {arrow}")));
        format!("digraph {{\n  {}\n}}\n", lines.join("\n  "))
    }
}

fn describe(name: &str, Node { state, .. }: &Node) -> String {
    let clips = match &state.playback.subject {
        Subject::Clip(clip) => clip.name().to_owned(),
        Subject::Space(space) => {
            space.clips().map(|clip| clip.name()).collect::<Vec<_>>().join(", ")
        }
    };
    format!("{name}\n{clips}\nlayer {}, priority {}", state.layer, state.priority)
}

fn conditions(when: &When) -> String {
    let limits = when.limits.iter().map(|(parameter, above, limit)| {
        format!("parameter {parameter} {} {limit}", if *above { '>' } else { '<' })
    });
    let exit_time = when.exit_time.map(|passes| format!("exit time {passes}"));
    limits.chain(exit_time).collect::<Vec<_>>().join("\n")
}

fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", escaped.replace('\n', "\\n"))
}
