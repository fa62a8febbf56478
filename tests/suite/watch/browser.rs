//! The page in a real browser. It needs `chromedriver` on the `PATH`, and is skipped without that unless `CI` is set.

use std::io::Write;
use std::process::Command;

use serde_json::json;

use super::*;

struct Browser {
    session: String,
    agent: ureq::Agent,
    _driver: Running,
}

impl Browser {
    fn start(profile: &Folder) -> Option<Self> {
        let Ok(mut driver) = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().map(Running)
        else {
            assert!(std::env::var_os("CI").is_none(), "CI needs chromedriver");
            let _ = writeln!(std::io::stderr(), "note: no chromedriver, so the preview's page is not tested");
            return None;
        };
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port =
            lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,800";
        let mut flags: Vec<String> = flags.split_whitespace().map(String::from).collect();
        flags.push(format!("--user-data-dir={}", profile.path("profile").display()));
        // Chromium's sandbox refuses to run as root.
        if std::os::unix::fs::MetadataExt::uid(&profile.path("").metadata().unwrap()) == 0 {
            flags.push("--no-sandbox".into());
        }
        let mut browser =
            Self { session: format!("http://127.0.0.1:{}/session", port.unwrap()), agent: agent(), _driver: driver };
        let wanted = json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let opened = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        Some(browser)
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let mut response = self.agent.post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        assert_eq!(response.status(), 200, "{path}: {text}");
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    /// The value of an expression, in which `$` finds an element.
    #[track_caller]
    fn value(&self, expression: &str) -> Value {
        let script = format!("const $ = (it) => document.querySelector(it); return {expression}");
        self.post("/execute/sync", json!({ "script": script, "args": [] }))
    }

    #[track_caller]
    fn until(&self, condition: &str) {
        eventually(condition, || (self.value(condition) == true).then_some(()));
    }

    /// Presses the mouse on the middle of an element, and lets go so many pixels to the right.
    fn drag(&self, selector: &str, by: i32) {
        let moves = json!([
            { "type": "pointerMove", "origin": self.value(&format!("$('{selector}')")), "x": 0, "y": 0 },
            { "type": "pointerDown", "button": 0 },
            { "type": "pointerMove", "origin": "pointer", "x": by, "y": 0 },
            { "type": "pointerUp", "button": 0 },
        ]);
        self.post("/actions", json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": moves }] }));
    }

    fn until_colour(&self, colour: &str) {
        let pixel = "$('#picture').getContext('2d').getImageData(0, 0, 1, 1).data.join()";
        self.until(&format!("$('#picture').width > 0 && {pixel} == '{colour},255'"));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.agent.delete(&self.session).call();
    }
}

const LAMP: &str = "
param red = 0 in 0..1
param likes = [[0, 0], [0, 0]] in -1..1
world { size: 16x16 }
substrate lamp { }
measure green = likes[0, 1]
render { fps: 10; size: 16x16; draw rgb(red, green, 0) }
";

#[test]
fn the_page_shows_frames_takes_a_slider_and_sees_a_file_broken_and_mended() {
    let (folder, profile, name) = (Folder::with(""), Folder::with(""), "<img>&amp;.rd");
    let Some(browser) = Browser::start(&profile) else { return };
    folder.write(name, LAMP);
    let preview = Preview::start(&folder, &format!("{name} --port 0"));
    browser.post("/url", json!({ "url": preview.origin }));
    browser.until_colour("0,0,0");
    let step = browser.value("+$('#steps').textContent");
    browser.until(&format!("+$('#steps').textContent > {step} + 1"));

    browser.drag("#params input[type=range]", 160);
    browser.until_colour("255,0,0");
    browser.drag(".grid input:nth-child(2)", 60);
    browser.until_colour("255,128,0");
    browser.until("$('.legend').textContent == 'green0.5' && !$('#write').disabled");

    folder.write(name, LAMP.replace("{ }", "{ start: image(\"<img>\") }"));
    browser.until("!$('#faults').hidden && $('#faults h3').textContent.startsWith('cannot read <img>')");
    assert_eq!(
        browser.value("[$('img'), $('h1').textContent, $('mark').textContent]"),
        json!([null, name, "\"<img>\""])
    );
    let mended = LAMP.replace("green, 0", "green, 1");
    folder.write(name, &mended);
    browser.until_colour("255,128,255");
    browser.until("$('#faults').hidden && $('#notice').textContent.startsWith('reloaded')");

    browser.drag("#write", 0);
    browser.until("$('#write').disabled");
    let written = mended.replace("red = 0", "red = 1").replace("[[0, 0], [0, 0]]", "[\n  [0, 0.5],\n  [0, 0],\n]");
    assert_eq!(folder.read(name), written);
    browser.drag("#play", 0);
    browser.until("$('#status').textContent.startsWith('paused')");

    // The dot is on the near side, so it follows a drag.
    folder.write(
        name,
        "world { size: 9x9x9 }\nspecies dot { count: 1; position: (4.5, 4.5, 0.5); radius: 1; color: #f00 }
        render { size: 64x64; camera yaw: 0, pitch: 0 }",
    );
    let reddest =
        "((row) => row.indexOf(Math.max(...row)) / 4)($('#picture').getContext('2d').getImageData(0, 32, 64, 1).data
        .map((level, at) => at % 4 ? 0 : level))";
    browser.until(&format!("$('#picture.orbits')?.width == 64 && Math.abs({reddest} - 32) < 6"));
    browser.drag("#picture", 150);
    browser.until(&format!("{reddest} > 38"));
    assert_eq!(browser.post("/se/log", json!({ "type": "browser" })), json!([]));
}
