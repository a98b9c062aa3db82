//! Hints to the processor's caches. Stable Rust has them for x86 alone, so elsewhere they do nothing.

use super::lanes::{Lanes, MOST_LANES};

/// Starts to bring the line at `address` into the cache. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code, reason = "large crowds were measured to wait for memory without it")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults or changes a value.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}

/// The same for the first `lines` cache lines of `value`.
#[inline(always)]
pub(crate) fn prefetch_lines<T>(value: *const T, lines: usize) {
    (0..lines).for_each(|line| prefetch(value.wrapping_byte_add(64 * line)));
}

/// The same for the start of a list.
#[inline(always)]
pub(crate) fn prefetch_slice<T>(items: &[T]) {
    prefetch_lines(items.as_ptr(), size_of_val(items).div_ceil(64).min(32));
}

/// Fetches a list for each lane, a line of each at a time, between the steps of a kernel. Asking for them all
/// at once was measured to stall.
#[derive(Clone, Copy)]
pub(crate) struct Fetcher {
    starts: [*const u8; MOST_LANES],
    /// In bytes, of each list.
    fetched: usize,
    length: usize,
}

impl Fetcher {
    pub const NONE: Self = Self { starts: [std::ptr::null(); MOST_LANES], fetched: 0, length: 0 };

    /// The `lists` are of one length.
    #[inline(always)]
    pub fn new<'a, T: 'a>(lists: impl Iterator<Item = &'a [T]>) -> Self {
        let mut fetcher = Self::NONE;
        for (lane, list) in lists.enumerate() {
            // Spare lanes repeat the first, since an address that is not mapped is slow to fetch.
            if lane == 0 {
                fetcher.starts.fill(list.as_ptr().cast());
                fetcher.length = size_of_val(list);
            }
            fetcher.starts[lane] = list.as_ptr().cast();
        }
        fetcher
    }

    #[inline(always)]
    pub fn fetch_line<L: Lanes>(&mut self, _: L) {
        if self.fetched < self.length {
            for start in &self.starts[..L::COUNT] {
                prefetch(start.wrapping_add(self.fetched));
            }
            self.fetched += 64;
        }
    }
}
