//! `cargo joulespec`.

fn main() -> std::process::ExitCode {
    joulespec::process::init().unwrap_or_else(joulespec::cli::main)
}
