//! The `hookrules` program.

fn main() -> std::process::ExitCode {
    hookrules::main()
}
