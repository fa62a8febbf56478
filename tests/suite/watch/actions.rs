//! What the page's controls do.

use serde_json::json;

use super::*;

fn set(name: &str, value: Value) -> Value {
    json!({ "do": "set", "name": name, "value": value })
}

#[test]
fn a_paused_preview_shows_the_frames_of_the_render() {
    let folder = Folder::with(&CLOCK.replace("frames: 3", "frames: 3; every: 4"));
    let mut preview = Preview::of(&folder);
    preview.act(json!({ "do": "play", "on": false }));
    preview.act(set("many", json!({ "number": 5 })));
    preview.act(json!({ "do": "seed", "seed": "42" }));
    assert_eq!((preview.step(), &preview.state["live"]["seed"]), (0.0, &json!("42")));
    for step in [4.0, 8.0] {
        preview.act(json!({ "do": "step" }));
        preview.until("a frame on", |it| it.step() == step);
    }
    folder.call("render s.rd -o right.png --seed 42 --set many=5", 0);
    let pixels = |name: &str| image::open(folder.path(name)).unwrap().into_rgba8().into_raw();
    assert_eq!(preview.pixels, pixels("right.png"));

    folder.write("s-step-8.png", "mine");
    preview.act(json!({ "do": "still" }));
    assert_eq!((pixels("s-step-8-2.png"), folder.read("s-step-8.png")), (pixels("right.png"), "mine".into()));
    preview.act(json!({ "do": "gif" }));
    preview.until("the GIF", |it| it.notice().starts_with("wrote s.gif"));
    folder.call("render s.rd -o right.gif --seed 42 --set many=5", 0);
    assert_eq!(std::fs::read(folder.path("s.gif")).unwrap(), std::fs::read(folder.path("right.gif")).unwrap());

    preview.act(json!({ "do": "restart" }));
    assert_eq!(preview.step(), 0.0);
    preview.act(json!({ "do": "seed" }));
    assert_ne!(preview.state["live"]["seed"], "42");
}

#[test]
fn a_slider_outlives_a_save_unless_that_changes_its_param() {
    let folder = Folder::with(CLOCK);
    let mut preview = Preview::start(&folder, "s.rd --port 0 --set shown=2+2");
    preview.until_version(4);
    preview.act(set("shown", json!({ "number": 7 })));
    folder.write("s.rd", CLOCK.replace("wander 1", "wander 2"));
    preview.until("the reload", |it| it.notice().starts_with("reloaded"));
    assert_eq!((preview.measure("version"), &preview.state["live"]["params"][0]["moved"]), (7.0, &json!(true)));

    preview.act(set("many", json!({ "number": -1 })));
    assert!(preview.fault().contains("`count` must be") && preview.state["live"]["params"][1]["moved"] == false);
    preview.act(set("shown", Value::Null));
    assert_eq!((preview.measure("version"), preview.fault()), (1.0, ""));
    preview.act(set("shown", json!({ "number": 7 })));
    folder.write("s.rd", clock(2));
    preview.until_version(2);
    assert_eq!(preview.frame["run"], 1);
}

#[test]
fn sliders_are_written_back_and_nothing_else_changes() {
    let text = format!("{CLOCK}param ink = red\nparam likes = random_matrix(2) in -1..1\nparam turn = 1rad")
        .replace('\n', "\r\n");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let folder = Folder::with("");
    folder.write("s.rd", utf16(&text));
    let mut preview = Preview::of(&folder);
    let row = |a: f64, b: f64| json!({ "list": [{ "number": a }, { "number": b }] });
    preview.act(set("shown", json!({ "number": 2.5 })));
    preview.act(set("ink", json!({ "color": [1.0, 0.2, 0.0, 1.0] })));
    preview.act(set("likes", json!({ "list": [row(1.0, -0.5), row(0.0, 0.25)] })));
    preview.act(json!({ "do": "write" }));
    let written = text.replace("shown = 1", "shown = 2.5").replace("= red", "= #ff3300");
    let written = written.replace("random_matrix(2)", "[\r\n  [1, -0.5],\r\n  [0, 0.25],\r\n]");
    assert_eq!(std::fs::read(folder.path("s.rd")).unwrap(), utf16(&written));
    preview.until("the sliders rest", |it| {
        it.state["live"]["params"].as_array().unwrap().iter().all(|it| it["moved"] == false)
    });
    assert_eq!((preview.measure("version"), preview.frame["run"].as_u64()), (2.5, Some(1)));

    // A broken save is an edit that the running version does not have.
    preview.act(set("shown", json!({ "number": 3 })));
    folder.write("s.rd", "param shown = // unfinished");
    preview.act(json!({ "do": "write" }));
    assert!(preview.state["faults"].to_string().contains("it has been edited since"));
    assert_eq!((folder.read("s.rd"), folder.list("").len()), ("param shown = // unfinished".into(), 2));
}

#[test]
fn the_run_goes_on_while_a_viewer_takes_nothing() {
    use std::io::Write;

    let folder = Folder::with(&CLOCK.replace("world { size: 16x12", "world { until: step >= 400; size: 16x12"));
    let mut preview = Preview::start(&folder, "s.rd --port 0 --size 1500x1500 --fps 0.01");
    // The frame is larger than the socket's buffers, and is never read.
    let host = preview.origin.trim_start_matches("http://").to_owned();
    let mut stalled = std::net::TcpStream::connect(&host).unwrap();
    write!(stalled, "GET /next HTTP/1.1\r\nHost: {host}\r\nX-Token: {}\r\n\r\n", preview.token).unwrap();
    preview.act(json!({ "do": "speed", "times": null }));
    preview.until("the end", |it| it.state["live"]["ended"] == true && it.step() == 400.0);
}

#[test]
fn a_paused_run_keeps_its_state_and_its_trails_through_sliders_and_faulty_saves() {
    let text = CLOCK.replace("frames: 3", "draw dot; afterglow 0.9").replace("wander 1", "move (3, 0)");
    let folder = Folder::with(&text);
    let mut preview = Preview::of(&folder);
    preview.act(json!({ "do": "play", "on": false }));
    let step = preview.step();
    preview.act(json!({ "do": "step" }));
    preview.until("a frame on", |it| it.step() > step);
    let pictures = [2, 3, 4].map(|number| {
        preview.act(set("shown", json!({ "number": number })));
        preview.pixels.clone()
    });
    assert!(pictures[0] == pictures[2]);
    folder.write("s.rd", text.replace("age += 1", "age = 1 / (age - age)"));
    preview.until("the fault", |it| it.fault().contains("finite"));
    assert_eq!((&preview.state["stopped"], &preview.frame["run"]), (&json!(false), &json!(1)));
}

#[test]
fn the_file_wins_over_the_seed_and_a_save_that_a_slider_broke_is_tried_again() {
    let text = "param at = 0\nmeasure version = [1, 2, 3][at]\nworld { seed: 1; size: 8x8 }\nrender { size: 8x8 }";
    let folder = Folder::with(text);
    let mut preview = Preview::start(&folder, "s.rd --port 0 --seed 5 --set at=2");
    folder.write("s.rd", text.replace("1, 2, 3", "7"));
    preview.until("the fault", |it| !it.fault().is_empty());
    preview.act(set("at", Value::Null));
    preview.until_version(7);
    assert_eq!((preview.fault(), &preview.state["live"]["seed"]), ("", &json!("5")));
    folder.write("s.rd", text.replace("seed: 1", "seed: 2"));
    preview.until("the file's seed", |it| it.state["live"]["seed"] == "2");
}
