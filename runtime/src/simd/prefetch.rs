//! Hints to the processor's caches. Stable Rust has them for x86 alone, so elsewhere they do nothing.

use arrayvec::ArrayVec;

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

/// Fetches lists a few lines at a time, between the steps of kernels. Asking for them all at once was
/// measured to stall.
#[derive(Default)]
pub(crate) struct Fetcher {
    /// The address where each starts and ends, and the next to go on to.
    lists: ArrayVec<[usize; 2], 48>,
    next: usize,
    /// What is left of the one before that.
    at: usize,
    end: usize,
}

impl Fetcher {
    const LINES: usize = 8;

    #[inline(always)]
    pub fn clear(&mut self) {
        self.lists.clear();
        self.next = 0;
        self.at = self.end;
    }

    /// It touches both ends at once. A fetch from a page that is new to the processor holds up all that
    /// follows, and side by side those waits overlap. The rest of a list that it has no room for is not fetched.
    #[inline(always)]
    pub fn add<T>(&mut self, list: &[T]) {
        let start = list.as_ptr().addr();
        if let Some(last) = list.last() {
            prefetch(list.as_ptr());
            prefetch(last);
            _ = self.lists.try_push([start & !63, start + size_of_val(list)]);
        }
    }

    /// Between the kernels of one character, it goes on by about as many lines as a pose moves.
    #[inline(always)]
    pub fn fetch_for_a_pose(&mut self) {
        (0..3).for_each(|_| self.fetch_some());
    }

    #[inline(always)]
    pub fn fetch_some(&mut self) {
        if self.at >= self.end {
            let Some(&[start, end]) = self.lists.get(self.next) else { return };
            (self.at, self.end) = (start, end);
            self.next += 1;
        }
        // The last lines of a list overlap those before, and so do not run past it.
        let first = self.at.min(self.end.wrapping_sub(64 * (Self::LINES - 1) + 1));
        prefetch_lines(std::ptr::without_provenance::<u8>(first), Self::LINES);
        self.at += 64 * Self::LINES;
    }
}
