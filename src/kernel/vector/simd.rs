//! The vector level, chosen at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best level that this CPU has, capped by `SMO_SIMD`.
pub(crate) fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let cap = std::env::var("SMO_SIMD").unwrap_or_default();
        capped(&cap.to_ascii_lowercase()).unwrap_or_else(Level::new)
    });
    *LEVEL
}

/// The level called `name`, if there is one and this CPU has it.
fn capped(name: &str) -> Option<Level> {
    match name {
        "scalar" => Some(Level::fallback()),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        "sse2" => Level::new().as_sse2().map(Level::Sse2),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        "sse4.2" => Level::new().as_sse4_2().map(Level::Sse4_2),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        "avx2" => Level::new().as_avx2().map(Level::Avx2),
        _ => None,
    }
}
