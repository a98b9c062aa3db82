//! The Markdown table of results.

use animbake_peers::Timing;

pub fn print_header() {
    println!(
        "| Workload | Threads | animbake, ns | Peer | Peer, ns | Ratio of minima | Ratio of medians |"
    );
    println!("| --- | --: | --: | --- | --: | --: | --: |");
}

/// Each time is the least, then the median in brackets. A ratio above 1 is in animbake's favour.
pub fn print_row(workload: &str, peer: &str, [ours, theirs]: [Timing; 2]) {
    let cell = |time: Timing| format!("{:.1} ({:.1})", time.least, time.median);
    println!(
        "| {workload} | {} | {} | {peer} | {} | {:.2} | {:.2} |",
        rayon::current_num_threads(),
        cell(ours),
        cell(theirs),
        theirs.least / ours.least,
        theirs.median / ours.median,
    );
}

/// `count`, with commas between its thousands.
#[cfg(feature = "bevy-animation")]
pub fn thousands(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}
