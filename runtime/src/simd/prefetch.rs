//! Hints to the processor's caches. Stable Rust has them for x86 alone, so elsewhere they do nothing.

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
