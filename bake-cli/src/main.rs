//! The `animbake` command.

fn main() -> std::process::ExitCode {
    animbake_cli::run_command_line()
}
