//! A list of words that changes little from step to step, stored without loss.
//!
//! Each word is guessed to go on as it last changed, and only the miss is kept. Clocks then take no
//! room, and the bits of a float that moves smoothly take two or three bytes.

use super::records::Records;

pub(super) type Words = [u32; 4];

/// The bytes of a miss for each code of two bits. One byte has the codes of four words.
const WIDTHS: [usize; 4] = [0, 2, 3, 4];
/// Of four words.
pub(super) const MOST_BYTES: usize = 1 + size_of::<Words>();

#[derive(Default)]
pub(super) struct Stream {
    /// As it was last written.
    pub last: Vec<Words>,
    guess: Vec<Words>,
}

impl Stream {
    pub fn reserve(&mut self, count: usize) {
        self.last.reserve(count);
        self.guess.reserve(count);
    }

    pub fn reset(&mut self) {
        self.last.clear();
        self.guess.clear();
    }

    /// Appends a record of `now`, unless nothing has changed.
    #[inline(always)]
    pub fn write(&mut self, kind: u8, now: &[Words], records: &mut Records) {
        if self.last != now {
            self.write_change(kind, now, records);
        }
    }

    #[inline(never)]
    fn write_change(&mut self, kind: u8, now: &[Words], records: &mut Records) {
        let is_new = self.fit(now.len());
        records.push_with(kind, MOST_BYTES * now.len(), |room| {
            let mut used = 0;
            for ((now, last), guess) in now.iter().zip(&mut self.last).zip(&mut self.guess) {
                let misses: Words = std::array::from_fn(|i| zigzag(now[i].wrapping_sub(guess[i])));
                follow(*now, last, guess);
                let room = room[used..].first_chunk_mut().expect("there is room for the longest");
                used += pack(misses, room);
            }
            used
        });
        if is_new {
            self.guess.clone_from(&self.last);
        }
    }

    /// Takes in a record. `None` if it stops short.
    pub fn read(&mut self, mut bytes: &[u8]) -> Option<()> {
        let mut misses = Vec::new();
        while let Some(&codes) = bytes.split_off_first() {
            let mut words = [0; 4];
            for (i, word) in words.iter_mut().enumerate() {
                let miss = bytes.split_off(..WIDTHS[usize::from(codes) >> (2 * i) & 3])?;
                *word = miss.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
            }
            misses.push(words);
        }
        let is_new = self.fit(misses.len());
        for ((misses, last), guess) in misses.iter().zip(&mut self.last).zip(&mut self.guess) {
            follow(
                std::array::from_fn(|i| guess[i].wrapping_add(unzigzag(misses[i]))),
                last,
                guess,
            );
        }
        if is_new {
            self.guess.clone_from(&self.last);
        }
        Some(())
    }

    /// Tells whether its length changes. Its words then have no speed, before or after.
    #[inline(always)]
    fn fit(&mut self, count: usize) -> bool {
        let is_new = self.last.len() != count;
        if is_new {
            self.last.resize(count, [0; 4]);
            self.guess.clone_from(&self.last);
        }
        is_new
    }
}

#[inline(always)]
fn follow(now: Words, last: &mut Words, guess: &mut Words) {
    *guess = std::array::from_fn(|i| now[i].wrapping_mul(2).wrapping_sub(last[i]));
    *last = now;
}

/// Tells how many bytes it used.
#[inline(always)]
fn pack(misses: Words, room: &mut [u8; MOST_BYTES]) -> usize {
    /// The code and the width, by a miss's leading zeros.
    const BY_ZEROS: [(u8, u8); 33] = {
        let mut table = [(0, 0); 33];
        let mut zeros = 0;
        while zeros < 32 {
            let code = if zeros >= 16 { 1 } else { 3 - zeros / 8 };
            table[zeros] = (code as u8, WIDTHS[code] as u8);
            zeros += 1;
        }
        table
    };
    let mut codes = 0;
    let mut used = 0;
    if misses != [0; 4] {
        for (i, miss) in misses.into_iter().enumerate() {
            let (code, width) = BY_ZEROS[miss.leading_zeros() as usize];
            room[1 + used.min(12)..][..4].copy_from_slice(&miss.to_le_bytes());
            codes |= code << (2 * i);
            used += usize::from(width);
        }
    }
    room[0] = codes;
    1 + used
}

/// Makes a small miss of either sign a small number.
#[inline(always)]
fn zigzag(miss: u32) -> u32 {
    miss << 1 ^ (miss as i32 >> 31) as u32
}

fn unzigzag(word: u32) -> u32 {
    word >> 1 ^ (word & 1).wrapping_neg()
}

#[inline(always)]
pub(super) fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

pub(super) fn whole(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
