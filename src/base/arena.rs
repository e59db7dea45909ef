//! The memory that one call's reading of a command lives in.

use bumpalo::Bump;

/// From this length on, a command gets huge pages where there are any.
const LONG: usize = 256 << 10;

/// An arena for reading a command of so many bytes.
pub fn for_command(length: usize) -> Bump {
    if !(LONG..=16 * LONG).contains(&length) {
        return Bump::with_capacity(4000);
    }
    // A long script would otherwise spend half of its time in page faults.
    let bump = Bump::with_capacity(48 * length);
    #[cfg(target_os = "linux")]
    {
        // The arena fills from its end, where a heredoc needs only a little.
        let (end, free) = (std::ptr::from_mut(bump.alloc(0_u8)), bump.chunk_capacity());
        let start = end.wrapping_sub(free).map_addr(|at| at.next_multiple_of(64 << 10));
        // SAFETY: the range is the arena's own, and the advice changes no content.
        unsafe { libc::madvise(start.cast(), free - 2 * length, libc::MADV_HUGEPAGE) };
    }
    bump
}
