//! Embeds the packs, names the build, and links the binary statically where that is possible.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut build = xxhash_rust::xxh3::Xxh3::new();
    let mut packs = String::from("&[");
    for top in ["Cargo.toml", "rules", "src"] {
        println!("cargo::rerun-if-changed={top}");
        for entry in walkdir::WalkDir::new(top).sort_by_file_name() {
            let path = entry.expect("the package is readable").into_path();
            let name = path.to_string_lossy().replace('\\', "/");
            build.update(name.as_bytes());
            build.update(&fs::read(&path).unwrap_or_default());
            if let Some(name) = name.strip_prefix("rules/").filter(|name| name.ends_with(".yaml")) {
                let file = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/rules/{name}\")");
                write!(packs, "({name:?}, include_str!({file})),")
                    .expect("a string takes any text");
            }
        }
    }
    fs::write(out.join("packs.rs"), packs + "]").expect("OUT_DIR is writable");
    // Compiled rules are cached under this name, so no other build ever reads them.
    println!("cargo::rustc-env=HOOKRULES_BUILD={:016x}", build.digest());
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc") {
        // The stack that other systems give, which the limit on nesting is made for.
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    let linked_statically = link_statically(&out).is_some();
    println!("cargo::rustc-env=HOOKRULES_STATIC={linked_statically}");
}

/// Loading glibc dynamically adds half to the time of a call. `-C target-feature=+crt-static`
/// avoids that, but `cargo install --git` ignores a package's `.cargo/config.toml`. So this has
/// the linker find the static libraries under the names of the shared ones.
fn link_statically(out: &Path) -> Option<()> {
    println!("cargo::rerun-if-env-changed=HOOKRULES_DYNAMIC");
    let var = |name: &str| env::var(name).unwrap_or_default();
    let native = var("TARGET") == var("HOST") && var("TARGET").ends_with("-linux-gnu");
    let plain = !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && var("CARGO_CFG_SANITIZE").is_empty();
    (native && plain && var("HOOKRULES_DYNAMIC").is_empty()).then_some(())?;
    let shims = out.join("static");
    fs::create_dir_all(&shims).ok()?;
    for library in ["c", "gcc_s", "m", "dl", "rt", "util", "pthread"] {
        let group = "GROUP(-l:libc.a -l:libm.a -l:libgcc_eh.a -l:libgcc.a)";
        fs::write(shims.join(format!("lib{library}.so")), group).ok()?;
    }
    // Many systems lack the static libraries, so try them on a small program first.
    let (source, probe) = (out.join("probe.rs"), out.join("probe"));
    fs::write(&source, "fn main() { std::thread::spawn(|| ()).join().unwrap() }").ok()?;
    let works = |args: &&[String]| {
        let mut rustc = Command::new(var("RUSTC"));
        rustc.arg(&source).arg("-o").arg(&probe);
        rustc.args(var("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
        rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        rustc.args(args.iter().map(|arg| format!("-Clink-arg={arg}")));
        rustc.output().is_ok_and(|built| built.status.success())
            && Command::new(&probe).status().is_ok_and(|status| status.success())
    };
    // Not every linker takes the script, which keeps the code of ordinary calls on few pages.
    let script = format!("-T{}/src/hot.ld", var("CARGO_MANIFEST_DIR"));
    let args = [format!("-L{}", shims.display()), "-static-pie".into(), script];
    let args = [&args[..], &args[..2]].into_iter().find(works)?;
    args.iter().for_each(|arg| println!("cargo::rustc-link-arg-bins={arg}"));
    println!("cargo::rustc-link-arg-bins=-Wl,--wrap=_dl_get_origin");
    if var("CARGO_CFG_TARGET_ARCH") == "x86_64" {
        println!("cargo::rustc-link-arg-bins=-Wl,--entry=start_prefaulted");
    }
    Some(())
}
