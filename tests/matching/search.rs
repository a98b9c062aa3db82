//! The search, beside a plain scan; and databases that are broken.

use animbake::write::Database;
use animbake::*;
use animbake_tests::{baked, seeded};
use proptest::prelude::*;

use crate::character::{Character, along};

fn levels(database: &Database, row: usize) -> Vec<u8> {
    let pairs = database.scales.len() / 2;
    let block = &database.blocks[row / 8 * pairs..][..pairs];
    block.iter().flat_map(|pair| pair[2 * (row % 8)..][..2].to_vec()).collect()
}

#[test]
fn each_simd_level_finds_the_first_of_the_nearest_rows() {
    let database = baked("roam").motion_database("roam").unwrap();
    let stored = database.to_stored();
    let rows: Vec<_> = (0..8 * stored.leaves as usize).map(|row| levels(&stored, row)).collect();
    let noise = prop::collection::vec(any::<i8>(), stored.scales.len());
    proptest!(seeded(200), |(row in 0..rows.len(), noise in noise, quieter in 0..7u8)| {
        let moved = |(level, by): (&u8, i8)| level.saturating_add_signed(by / (1 << quieter));
        let query: Vec<u8> = rows[row].iter().zip(noise).map(moved).collect();
        let cost = |row: &Vec<u8>| -> u32 {
            row.iter().zip(&query).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
        };
        let (cost, nearest) = rows.iter().map(cost).zip(0..).min().unwrap();
        for simd in Simd::available() {
            prop_assert_eq!(database.nearest(simd, &query), Some((stored.frames[nearest], cost)));
        }
    });
}

#[test]
fn a_database_with_any_word_changed_is_refused_or_plays() {
    let whole = baked("roam").as_bytes().to_vec();
    let word = |at: usize| u32::from_le_bytes(whole[at..at + 4].try_into().unwrap()) as usize;
    let entry = (24..).step_by(16).find(|&at| &whole[at..at + 4] == b"MTCH").unwrap();
    let section = word(entry + 8)..word(entry + 8) + word(entry + 12);
    // Its spans and paces come first, and its counts and pointers last.
    let start = section.clone().step_by(4).take(40);
    let places =
        start.chain(section.clone().step_by(4).rev().take(40)).chain(section.step_by(4000));
    let mut outcomes = [0; 2];
    for (at, value) in places.flat_map(|at| [0, 3, 0x7f7f_ffff, u32::MAX].map(|value| (at, value)))
    {
        let mut bytes = whole.clone();
        bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
        let sum = crc32fast::hash(&bytes[16..]);
        bytes[12..16].copy_from_slice(&sum.to_le_bytes());
        let machine = Library::from_bytes(bytes).and_then(|library| library.graph("roam"));
        outcomes[usize::from(machine.is_ok())] += 1;
        if let Ok(machine) = machine {
            let mut hero = Character::new(machine);
            hero.steer(along([1.0, 2.0])).step(secs(1));
            hero.get::<Machine>().last_match();
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
