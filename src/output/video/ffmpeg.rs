//! Runs the user's ffmpeg. An error is a statement of what went wrong.
//!
//! It works in a scratch folder on names of our own, so no path or text of the user's is ever one of its arguments.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use crate::output::describe;

/// The first lines of a complaint name its cause, and the rest its consequences.
const MOST_LINES: usize = 3;

fn command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-nostdin", "-loglevel", "level+error"]).env("AV_LOG_FORCE_NOCOLOR", "1");
    // Ctrl-C is then ours alone to act on, and does not look like a failure of ffmpeg.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

fn not_started(error: std::io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "video needs `ffmpeg`, which is not on the PATH; install it, or use `.gif`".into(),
        _ => format!("cannot start ffmpeg: {}", describe(&error)),
    }
}

/// Checks that there is an ffmpeg with this encoder.
pub fn require(encoder: &str) -> Result<(), String> {
    let listed = command().arg("-encoders").output().map_err(not_started)?;
    if !listed.status.success() {
        let said = String::from_utf8_lossy(&listed.stderr);
        return Err(failure(listed.status, said.lines().take(MOST_LINES)));
    }
    if !String::from_utf8_lossy(&listed.stdout).lines().any(|line| line.split_whitespace().nth(1) == Some(encoder)) {
        return Err(format!("this ffmpeg lacks the encoder `{encoder}`; install a full build, or use another format"));
    }
    Ok(())
}

fn failure<'a>(status: std::process::ExitStatus, said: impl Iterator<Item = &'a str>) -> String {
    let status = if status.success() { String::new() } else { format!(" ({status})") };
    said.fold(format!("ffmpeg failed{status}"), |message, line| format!("{message}\n{line}"))
}

/// An ffmpeg at work. Dropping this ends it.
pub struct Ffmpeg {
    child: Child,
    complaints: Option<JoinHandle<Vec<String>>>,
}

impl Ffmpeg {
    /// Starts it in `folder`, with `arguments` split at spaces.
    pub fn start(folder: &Path, arguments: &str) -> Result<Self, String> {
        let mut command = command();
        command.args(["-y", "-xerror"]).args(arguments.split_whitespace()).current_dir(folder);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut ffmpeg = Self { child: started.map_err(not_started)?, complaints: None };
        let stderr = BufReader::new(ffmpeg.child.stderr.take().expect("it was given a pipe"));
        // All of it is read, or ffmpeg would stall on a full pipe.
        let listener = thread::Builder::new().spawn(|| {
            let lines = stderr.split(b'\n').map_while(Result::ok).enumerate().filter(|&(at, _)| at < 100);
            lines.map(|(_, line)| String::from_utf8_lossy(&line).trim().to_owned()).collect()
        });
        ffmpeg.complaints = Some(listener.map_err(not_started)?);
        Ok(ffmpeg)
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), String> {
        match self.child.stdin.as_mut().map(|input| input.write_all(bytes)) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and(Err("ffmpeg ended before the last frame".into())),
        }
    }

    /// Closes its input, and says whether it has ended.
    pub fn is_done(&mut self) -> bool {
        self.child.stdin = None;
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub fn wait(&mut self) -> Result<(), String> {
        let status = self.child.wait().map_err(|error| format!("cannot wait for ffmpeg: {}", describe(&error)))?;
        let said = self.complaints.take().and_then(|listener| listener.join().ok()).unwrap_or_default();
        // Some releases exit with success when the disk fills under the file's last bytes.
        if status.success() && !said.iter().any(|line| line.contains("[error]") || line.contains("[fatal]")) {
            return Ok(());
        }
        Err(failure(status, said.iter().map(String::as_str).take(MOST_LINES)))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
