//! Any bytes with a right checksum are either refused or replay without a panic.

#![no_main]

use animbake::replay::{Recording, Step};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(recording) = Recording::from_bytes(&repaired(bytes)) else { return };
    for character in &recording.characters {
        let _ = character.replay(|step| {
            follow_indices(step);
            true
        });
    }
});

/// With the checksum that the header should have.
fn repaired(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    if let Some((header, rest)) = file.split_at_mut_checked(16) {
        header[12..].copy_from_slice(&crc32fast::hash(rest).to_le_bytes());
    }
    file
}

/// The page trusts every index that a step gives it.
fn follow_indices(step: &Step) {
    let nodes = step.pose.matrices().len();
    assert!(step.targets.iter().all(|own| own.node < nodes && own.space.unwrap_or(0) < nodes));
    for machine in &step.machines {
        assert!(machine.state.max(machine.buffered.unwrap_or(0)) < machine.outline.states.len());
    }
    for (_, outline, note, _) in &step.notes {
        assert!((note.from.max(note.to) as usize) < outline.states.len());
    }
}
