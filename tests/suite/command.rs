//! What the command prints, and its exit statuses.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::*;

pub const ANTS: &str = "
param ants = 10
world { size: 16x8 }
substrate trail { }
species ant[2] { count: ants; wander 1; deposit trail, 2 }
measure laid = sum(trail)
render { frames: 4; every: 2; skip: 1 }
";

/// A folder to run the command in, which holds a scenario as `s.rd`.
pub struct Folder(TempDir);

/// What a call printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn with(scenario: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("s.rd", scenario);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names within a folder of this one, hidden ones too, in order.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<String> = entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_morphogen"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env("NO_COLOR", "1");
        command
    }

    /// Calls the command, which must end with `status`.
    #[track_caller]
    pub fn call(&self, arguments: &str, status: i32) -> Printed {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "morphogen {arguments}\n{out}{err}");
        Printed { out, err }
    }

    /// Starts the command, sends it a signal once it `is_ready`, and returns what it said before it ended with 130.
    #[cfg(unix)]
    #[track_caller]
    pub fn interrupt(&self, arguments: &str, signal: &str, is_ready: impl Fn(&mut Child) -> bool) -> String {
        let mut child = self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while !is_ready(&mut child) {
            assert_eq!(child.try_wait().unwrap(), None, "it ended by itself");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(130), "{said}");
        said
    }

    /// Calls the command, which must fail, print no result, and say `words`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, status: i32, words: &str) {
        let Printed { out, err } = self.call(arguments, status);
        // Long messages are wrapped beside a rule.
        let unwrapped = err.split_whitespace().filter(|word| !["│", "|"].contains(word)).collect::<Vec<_>>().join(" ");
        assert!(out.is_empty() && unwrapped.contains(words), "morphogen {arguments}\n{out}{err}");
    }
}

#[test]
fn run_prints_counts_measures_and_the_digest_on_any_back_end() {
    let folder = Folder::with(ANTS);
    let right = format!("step 3\nant[0] 10\nant[1] 10\nlaid 120\ndigest {:016x}\n", run_on_cpu(ANTS, 3).digest);
    let options = ["", "--backend cpu --threads 3"].into_iter().chain(gpu().map(|_| "--backend gpu"));
    for options in options {
        assert_eq!(folder.call(&format!("run s.rd --steps 3 {options}"), 0).out, right);
    }
    assert!(folder.call("run s.rd", 0).out.starts_with("step 7\n"));
    assert_eq!(folder.list(""), ["s.rd"]);
}

#[test]
fn set_and_seed_equal_editing_the_file() {
    let folder = Folder::with(ANTS);
    folder.write("edited.rd", ANTS.replace("= 10", "= 6").replace("16x8", "16x8; seed: 77"));
    assert_eq!(folder.call("run s.rd --set ants=2*3 --seed 77", 0).out, folder.call("run edited.rd", 0).out);

    let random = folder.call("run s.rd --seed random", 0);
    let seed = random.err.trim().strip_prefix("seed ").unwrap();
    assert_eq!(folder.call(&format!("run s.rd --seed {seed}"), 0).out, random.out);
}

#[test]
fn bench_ends_with_one_json_object() {
    let printed = Folder::with(ANTS).call("bench s.rd --warmup 2 --steps 3 --backend cpu --threads 2", 0);
    let result: Value = serde_json::from_str(printed.out.lines().last().unwrap()).unwrap();
    assert_eq!((&result["backend"], &result["threads"]), (&"cpu".into(), &2.into()));
    assert_eq!((&result["counts"]["ant[1]"], result["measures"]["laid"].as_f64()), (&10.into(), Some(200.0)));
    assert_eq!(result["digest"], format!("{:016x}", run_on_cpu(ANTS, 5).digest));
    assert!(result["device"].is_string() && result["ms_per_step"].is_f64() && result["stages"]["act"].is_f64());
    assert!(result["peak_bytes"].as_u64().unwrap() >= 16 * 8 * 4);
}

#[test]
fn check_reports_on_every_file_and_runs_none() {
    let folder = Folder::with("param spare = 1\nspecies p { count: 2; var v = 1 / index }");
    let warned = folder.call("check s.rd", 0);
    assert!(warned.out == "s.rd: ok\n" && warned.err.contains("spare"), "{}", warned.err);

    folder.write("bad.rd", "substrate trail { }\nspecies ant {\n  deposit trial, 1\n  foward 1\n}");
    let Printed { out, err } = folder.call("check bad.rd missing.rd s.rd", 1);
    assert_eq!(out, "s.rd: ok\n");
    for words in ["bad.rd:3:11", "deposit trial, 1", "did you mean `trail`", "did you mean `forward`", "missing.rd"] {
        assert!(err.contains(words), "no {words} in\n{err}");
    }
}

#[test]
fn devices_lists_the_cpu_and_each_adapter() {
    let out = Folder::with("").call("devices", 0).out;
    let adapters = morphogen::adapters();
    assert!(out.starts_with("cpu ") && out.lines().count() == 1 + adapters.len(), "{out}");
    assert!(adapters.iter().all(|adapter| out.contains(&adapter.name)), "{out}");
}

#[test]
fn without_an_adapter_auto_takes_the_cpu_and_gpu_fails() {
    let folder = Folder::with(ANTS);
    for (backend, status) in [("auto", 0), ("gpu", 1)] {
        let mut command = folder.command(&format!("run s.rd --backend {backend}"));
        let output = command.env("WGPU_BACKEND", "noop").output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("no GPU adapter"), status == 1);
    }
}

#[test]
fn a_wrong_call_ends_with_status_two() {
    let folder = Folder::with(ANTS);
    let calls = [
        ("", "Usage"),
        ("rendr s.rd", "render"),
        ("run", "FILE"),
        ("run s.rd --steps many", "--steps"),
        ("run s.rd --set ants", "name=value"),
        ("run s.rd --seed 1.5", "whole number"),
        ("run s.rd --backend tpu", "gpu"),
        ("run s.rd --threads 0", "--threads"),
        ("render s.rd --frames 0", "--frames"),
        ("render s.rd --size 800", "800x600"),
        ("render s.rd s.rd -o both.gif", "same file"),
    ];
    calls.into_iter().for_each(|(arguments, words)| folder.refuses(arguments, 2, words));
}

#[test]
fn faulty_input_ends_with_status_one() {
    let folder = Folder::with(ANTS);
    folder.write("picture.rd", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe");
    folder.write("stops.rd", "species p { count: 1; forward 1 / (2 - step) }");
    let calls = [
        ("run missing.rd", "cannot read missing.rd"),
        ("run .", "cannot read ."),
        ("run picture.rd", "picture.rd"),
        ("run s.rd --set anst=3", "did you mean `ants`"),
        ("run s.rd --set ants=red", "must be a number"),
        ("run s.rd --set ants=(1", "never closed"),
        ("run s.rd --steps 99999999999", "at most"),
        ("run stops.rd", "at step 2"),
        ("bench stops.rd", "at step 2"),
    ];
    calls.into_iter().for_each(|(arguments, words)| folder.refuses(arguments, 1, words));
}

#[test]
fn a_world_too_large_is_refused_before_it_is_made() {
    // Four terabytes.
    let folder = Folder::with("world { size: 32768x32768 }\nsubstrate s[250] { start: red }");
    folder.refuses("run s.rd --backend cpu", 1, "of memory");
    folder.refuses("render s.rd", 1, "of memory");
    if gpu().is_some() {
        folder.refuses("run s.rd --backend gpu", 1, "this scenario");
    }
    assert_eq!(folder.list(""), ["s.rd"]);
}
