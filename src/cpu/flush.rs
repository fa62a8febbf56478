//! Makes the processor flush subnormal results to zero, as the IR defines and as GPUs do.

#![allow(unsafe_code, reason = "the floating-point mode has no safe interface")]

/// Whether [`flushing`] has any effect on this processor. If not, each operation flushes its own result.
pub const IN_HARDWARE: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// Runs `body` with subnormal results flushed, on this thread.
pub fn flushing<T>(body: impl FnOnce() -> T) -> T {
    struct Restore(u64);
    impl Drop for Restore {
        fn drop(&mut self) {
            mode::write(self.0);
        }
    }
    /// Out of line, so that none of the body's arithmetic can be moved across the change of mode.
    #[inline(never)]
    fn call<T>(body: impl FnOnce() -> T) -> T {
        body()
    }
    let restore = Restore(mode::read());
    mode::write(restore.0 | mode::FLUSH);
    call(body)
}

#[cfg(target_arch = "x86_64")]
mod mode {
    use std::arch::asm;

    pub const FLUSH: u64 = 1 << 15;

    pub fn read() -> u64 {
        let mut mode = 0u32;
        // SAFETY: this writes four bytes to a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        mode.into()
    }

    pub fn write(mode: u64) {
        let mode = mode as u32;
        // SAFETY: only the flush bit differs from what was read. The compiler assumes that it is clear, which
        // matters only where it folds subnormal constants, and the code that runs under it has none.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod mode {
    use std::arch::asm;

    pub const FLUSH: u64 = 1 << 24;

    pub fn read() -> u64 {
        let mode: u64;
        // SAFETY: this reads a control register that user code may read.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    pub fn write(mode: u64) {
        // SAFETY: only the flush bit differs from what was read. The compiler assumes that it is clear, which
        // matters only where it folds subnormal constants, and the code that runs under it has none.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod mode {
    pub const FLUSH: u64 = 0;

    pub fn read() -> u64 {
        0
    }

    pub fn write(_: u64) {}
}
