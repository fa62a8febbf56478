//! `morphogen watch`, as its page and an editor meet it.

mod actions;
#[cfg(unix)]
mod browser;
mod safety;
mod saves;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::command::Folder;

/// `shown` tells which version is running, and `age` how long its particle has lived.
const CLOCK: &str = "
param shown = 1 in 0..10 // Stays.
param   many = 3
world { size: 16x12 }
species dot { count: many; var age = 0; age += 1; wander 1 }
measure version = shown
measure oldest = max(age, over: dot)
render { fps: 200; frames: 3; size: 16x12 }
";

fn clock(version: u32) -> String {
    CLOCK.replace("shown = 1", &format!("shown = {version}"))
}

/// Waits for something that is bound to happen. Only a failure takes the whole time.
#[track_caller]
fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "this never came about: {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into()
}

/// A process that ends with its test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// A running `watch`, and a viewer of it.
struct Preview {
    process: Running,
    /// Such as `http://127.0.0.1:7420`.
    origin: String,
    token: String,
    agent: ureq::Agent,
    seen: Value,
    state: Value,
    frame: Value,
    pixels: Vec<u8>,
}

impl Preview {
    fn of(folder: &Folder) -> Self {
        Self::start(folder, "s.rd --port 0 --backend cpu")
    }

    /// What it says on standard error goes to `log`.
    fn start(folder: &Folder, arguments: &str) -> Self {
        let (mut command, log) = (folder.command(&format!("watch {arguments}")), folder.path("log"));
        let mut process =
            Running(command.stdout(Stdio::piped()).stderr(std::fs::File::create(log).unwrap()).spawn().unwrap());
        let address = BufReader::new(process.0.stdout.take().unwrap()).lines().next().expect("no address").unwrap();
        let (agent, origin) = (agent(), address.trim_end_matches('/').to_owned());
        let page = agent.get(&address).call().unwrap().body_mut().read_to_string().unwrap();
        let token = page.split("name=\"token\" content=\"").nth(1).unwrap()[..32].to_owned();
        let (seen, state, frame) = (serde_json::json!([0, 0]), Value::Null, Value::Null);
        let mut preview = Self { process, origin, token, agent, seen, state, frame, pixels: Vec::new() };
        preview.until("the first state", |it| !it.state.is_null());
        preview
    }

    fn look(&mut self) {
        let url = format!("{}/next?frame={}&state={}", self.origin, self.seen[0], self.seen[1]);
        let bytes =
            self.agent.get(url).header("X-Token", &self.token).call().unwrap().body_mut().read_to_vec().unwrap();
        let end = bytes.iter().position(|&byte| byte == b'\n').unwrap();
        let mut news: Value = serde_json::from_slice(&bytes[..end]).unwrap();
        self.seen = news["seen"].take();
        if !news["state"].is_null() {
            self.state = news["state"].take();
        }
        if !news["frame"].is_null() {
            (self.frame, self.pixels) = (news["frame"].take(), bytes[end + 1..].to_vec());
        }
    }

    #[track_caller]
    fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        eventually(what, || {
            (holds(self) || {
                self.look();
                holds(self)
            })
            .then_some(())
        });
    }

    /// Returns when the action has been carried out, and its outcome seen.
    fn act(&mut self, action: Value) {
        let request = self.agent.post(format!("{}/act", self.origin)).header("X-Token", &self.token);
        assert_eq!(request.header("Origin", &self.origin).send(action.to_string()).unwrap().status(), 200);
        self.seen = serde_json::json!([0, 0]);
        self.look();
    }

    fn measure(&self, name: &str) -> f64 {
        let found = self.frame["measures"].as_array().into_iter().flatten().find(|it| it[0] == name);
        found.map_or(f64::NAN, |it| it[1].as_f64().unwrap())
    }

    fn step(&self) -> f64 {
        self.frame["step"].as_f64().unwrap_or(-1.0)
    }

    #[track_caller]
    fn until_version(&mut self, version: u32) {
        self.until(&format!("version {version}"), |it| it.measure("version") == f64::from(version));
    }

    fn notice(&self) -> &str {
        self.state["notice"][1].as_str().unwrap()
    }

    fn fault(&self) -> &str {
        self.state["faults"][0]["message"].as_str().unwrap_or("")
    }
}
