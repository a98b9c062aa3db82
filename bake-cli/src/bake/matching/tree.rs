//! Lays frames out for the search: alike ones together, in blocks of eight under a tree of boxes.

use animbake::write::{Database, Pairs};

/// Gives `database` its rows and its tree. `levels` are those of each frame, and the search is to look at
/// the `targets`.
pub fn lay_out(database: &mut Database, levels: &[Vec<u8>], mut targets: Vec<u32>) {
    let mut is_target = vec![false; levels.len()];
    targets.iter().for_each(|&frame| is_target[frame as usize] = true);
    let mut others =
        Vec::from_iter((0..levels.len() as u32).filter(|&own| !is_target[own as usize]));
    arrange(&mut targets, levels);
    for frames in [&mut targets, &mut others] {
        let last = frames.last().copied().unwrap_or_default();
        frames.resize(frames.len().next_multiple_of(8), last);
    }
    database.leaves = targets.len() as u32 / 8;
    database.frames = [targets, others].concat();
    database.rows = vec![0; levels.len()];
    for (row, &frame) in database.frames.iter().enumerate().rev() {
        database.rows[frame as usize] = row as u32;
    }
    let rows = Vec::from_iter(database.frames.iter().map(|&frame| &levels[frame as usize]));
    database.blocks = rows.chunks(8).flat_map(pairs).collect();

    let rows = rows[..8 * database.leaves as usize].iter();
    let mut bounds = [(); 2].map(|()| Vec::from_iter(rows.clone().map(|&row| row.clone())));
    while bounds[0].len() > 8 {
        bounds = [merged(&bounds[0], u8::min), merged(&bounds[1], u8::max)];
        let [low, high] = bounds.each_ref().map(|rows| rows.chunks(8).flat_map(pairs));
        database.tiers.push(low.zip(high).map(<[_; 2]>::from).collect());
    }
}

/// Up to eight rows as a block. The last fills any room that is left.
fn pairs(rows: &[impl AsRef<[u8]>]) -> Vec<Pairs> {
    let level = |pair: usize, place: usize| {
        rows[(place / 2).min(rows.len() - 1)].as_ref()[2 * pair + place % 2]
    };
    let count = rows[0].as_ref().len() / 2;
    (0..count).map(|pair| std::array::from_fn(|place| level(pair, place))).collect()
}

/// One row for each eight.
fn merged(rows: &[Vec<u8>], pick: fn(u8, u8) -> u8) -> Vec<Vec<u8>> {
    let of_two =
        |all: Vec<u8>, row: &Vec<u8>| all.iter().zip(row).map(|(a, b)| pick(*a, *b)).collect();
    rows.chunks(8).map(|eight| eight.iter().fold(eight[0].clone(), of_two)).collect()
}

/// Halves `frames` again and again along the feature that varies most. The cuts fall between the tree's nodes.
fn arrange(frames: &mut [u32], levels: &[Vec<u8>]) {
    if frames.len() <= 8 {
        return frames.sort_unstable();
    }
    let spread = |feature: &usize| {
        let own = frames.iter().map(|&frame| u64::from(levels[frame as usize][*feature]));
        let (sum, squares) = own.fold((0, 0), |(sum, squares), it| (sum + it, squares + it * it));
        frames.len() as u64 * squares - sum * sum
    };
    let widest = (0..levels[0].len()).max_by_key(spread).unwrap_or(0);
    frames.sort_unstable_by_key(|&frame| (levels[frame as usize][widest], frame));
    let child = 1 << ((frames.len() - 1).ilog2() / 3 * 3);
    let (lower, upper) = frames.split_at_mut(frames.len().div_ceil(child) / 2 * child);
    arrange(lower, levels);
    arrange(upper, levels);
}
