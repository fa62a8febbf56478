//! The choice of instruction set.

use fearless_simd::Level;

/// The widest instructions that the CPU back end may use. Results are the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Simd {
    /// The best that the processor has.
    #[default]
    Auto,
    /// No more than AVX2, as on most laptops.
    Avx2,
    /// No more than SSE4.2.
    Sse4,
    /// Only what every processor of this architecture has.
    Baseline,
}

impl Simd {
    pub(crate) fn level(self) -> Level {
        let best = Level::new();
        match self {
            Self::Baseline => Level::baseline(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => best.as_avx2().map_or(best, Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse4 => best.as_sse4_2().map_or(best, Level::Sse4_2),
            _ => best,
        }
    }

    /// The name of the instruction set that this comes to on this processor.
    pub fn name(self) -> String {
        format!("{:?}", self.level()).split(['(', ' ']).next().unwrap_or_default().to_uppercase().replace('_', ".")
    }
}
