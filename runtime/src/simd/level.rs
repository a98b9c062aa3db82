//! Chooses a SIMD level at run time, and runs a kernel at it.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

#[allow(unused_imports, reason = "some targets have no SIMD")]
use {super::vectors::Four, fearless_simd::Simd as _};

use super::lanes::{Lanes, One};
#[cfg(target_arch = "x86_64")]
use super::vectors::Eight;
use crate::error::{self, Error};

/// A set of SIMD instructions that this processor has. Every level gives the same bits.
///
/// The default is the widest. It parses from its [`name`](Self::name), or from `auto`.
#[derive(Clone, Copy)]
pub struct Simd {
    name: &'static str,
    lanes: usize,
    level: Level,
}

#[derive(Clone, Copy)]
enum Level {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse2(fearless_simd::Sse2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Wasm(fearless_simd::WasmSimd128),
}

/// Work that can run at any width.
pub(crate) trait Kernel {
    fn run<L: Lanes>(self, lanes: L);
}

impl Simd {
    /// Plain arithmetic, one number at a time: the reference that the others must equal.
    pub const SCALAR: Self = Self { name: "scalar", lanes: 1, level: Level::Scalar };

    /// The levels that this processor has, from the narrowest.
    #[allow(unused_variables, reason = "some targets have no SIMD")]
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        let found = fearless_simd::Level::new();
        let named =
            |name, lanes, level: Option<Level>| level.map(|level| Self { name, lanes, level });
        let levels = [
            Some(Self::SCALAR),
            #[cfg(target_arch = "x86_64")]
            named("sse2", 4, found.as_sse2().map(Level::Sse2)),
            #[cfg(target_arch = "x86_64")]
            named("avx2", 8, found.as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "aarch64")]
            named("neon", 4, found.as_neon().map(Level::Neon)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            named("simd128", 4, found.as_wasm_simd128().map(Level::Wasm)),
        ];
        levels.into_iter().flatten()
    }

    /// `scalar`, `sse2`, `avx2`, `neon` or `simd128`.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn lanes(self) -> usize {
        self.lanes
    }

    #[rustfmt::skip]
    #[inline(always)]
    pub(crate) fn run(self, kernel: impl Kernel) {
        match self.level {
            Level::Scalar => scalar(kernel),
            #[cfg(target_arch = "x86_64")]
            Level::Sse2(simd) => simd.vectorize(#[inline(always)] || aligned(kernel, Four(simd))),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => simd.vectorize(#[inline(always)] || aligned(kernel, Eight(simd))),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(simd) => simd.vectorize(#[inline(always)] || aligned(kernel, Four(simd))),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::Wasm(simd) => simd.vectorize(#[inline(always)] || aligned(kernel, Four(simd))),
        }
    }

    /// Runs `kernel` with one lane. AVX2's encoding of that has fewer moves and no branch for a choice.
    #[rustfmt::skip]
    #[inline(always)]
    pub(crate) fn run_alone(self, kernel: impl Kernel) {
        match self.level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => simd.vectorize(#[inline(always)] || kernel.run(One)),
            _ => scalar(kernel),
        }
    }
}

/// It is kept out of line, so that choosing a level costs next to nothing.
#[inline(never)]
fn scalar(kernel: impl Kernel) {
    kernel.run(One);
}

/// Aligns the stack first. Otherwise a spilled vector can lie across two pages, which was measured
/// to cost a fifth of a kernel's time.
#[inline(always)]
#[allow(dead_code, reason = "some targets have no SIMD")]
fn aligned<L: Lanes>(kernel: impl Kernel, lanes: L) {
    #[repr(align(64))]
    struct CacheLine(u8);
    std::hint::black_box(&mut std::mem::MaybeUninit::<CacheLine>::uninit());
    kernel.run(lanes);
}

impl Default for Simd {
    fn default() -> Self {
        static FASTEST: LazyLock<Simd> =
            LazyLock::new(|| Simd::available().last().unwrap_or(Simd::SCALAR));
        *FASTEST
    }
}

impl FromStr for Simd {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let names = Self::available().map(Self::name).chain(["auto"]);
        let index = error::find("SIMD level of this processor", name, names)?;
        Ok(Self::available().nth(index).unwrap_or_default())
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
