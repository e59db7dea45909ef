//! The `hookrules` program.
//!
//! With glibc it skips Rust's own start-up, which reads `/proc/self/maps` to name stack overflows
//! and takes a tenth as long as a whole process.

#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    // SAFETY: no handler is installed. A write to a closed pipe now fails, as Rust expects.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let code = hookrules::main();
    std::process::exit((0..=2_u8).find(|status| code == (*status).into()).unwrap_or(1).into())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    hookrules::main()
}

/// A static glibc asks `/proc` where the program lies, to find libraries beside it. There are none,
/// so `build.rs` sends that question here, and this is glibc's own word for "unknown".
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(export_name = "__wrap__dl_get_origin")]
extern "C" fn no_origin() -> isize {
    -1
}

// The entry point of a static build. Relocation writes to some sixty pages, and asking for them in
// one call is cheaper than a fault for each. Rust code cannot run before relocation, hence the
// assembly. Kernels before 5.14 refuse the advice, which changes nothing.
#[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
std::arch::global_asm!(
    ".globl start_prefaulted",
    "start_prefaulted:",
    "mov r8, rdx", // `_start` expects the kernel's `rdx` and stack.
    "lea rdi, [rip + __init_array_start]",
    "and rdi, -4096",
    "lea rsi, [rip + _edata]",
    "sub rsi, rdi",
    "mov edx, {advice}",
    "mov eax, {madvise}",
    "syscall",
    "mov rdx, r8",
    "jmp _start",
    advice = const libc::MADV_POPULATE_WRITE,
    madvise = const libc::SYS_madvise,
);
