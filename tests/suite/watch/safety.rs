//! Whom the preview answers, and with what.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use super::*;

/// The status and the whole answer to a request of these lines.
fn ask(preview: &Preview, lines: &[&str], body: &str) -> (u16, String) {
    let (mut socket, mut answer) =
        (TcpStream::connect(preview.origin.trim_start_matches("http://")).unwrap(), Vec::new());
    let head =
        format!("{} HTTP/1.1\r\n{}", lines[0], lines[1..].iter().map(|it| format!("{it}\r\n")).collect::<String>());
    write!(socket, "{head}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    socket.read_to_end(&mut answer).unwrap();
    let answer = String::from_utf8_lossy(&answer).into_owned();
    (answer[9..12].parse().unwrap(), answer)
}

#[test]
fn only_its_own_page_on_loopback_is_answered() {
    let folder = Folder::with(CLOCK);
    let mut preview = Preview::of(&folder);
    assert!(preview.origin.starts_with("http://127.0.0.1:"));
    let token = &*format!("X-Token: {}", preview.token);
    let (host, origin) = ("Host: localhost:9000", "Origin: http://localhost:9000");
    let pause = r#"{"do": "play", "on": false}"#;
    let cases: [(&[&str], u16); 17] = [
        (&["GET /", host], 200),
        (&["GET /main.js", host], 200),
        (&["GET /next", host, token], 200),
        (&["GET /"], 403),
        (&["GET /", "Host: gallery.example"], 403),
        (&["GET /", "Host: localhost.gallery.example:7420"], 403),
        (&["GET /", host, "Origin: http://gallery.example"], 403),
        (&["GET /next", host], 403),
        (&["GET /act", host, origin, token], 403),
        (&["POST /act", host, origin], 403),
        (&["POST /act", host, origin, "X-Token: 0"], 403),
        (&["POST /act", host, token], 403),
        (&["POST /act", host, "Origin: null", token], 403),
        (&["POST /act", host, "Origin: http://localhost:9001", token], 403),
        (&["GET /s.rd", host], 404),
        (&["GET /../s.rd", host], 404),
        (&["GET /log", host], 404),
    ];
    for (lines, status) in cases {
        let (got, answer) = ask(&preview, lines, pause);
        assert_eq!(got, status, "{lines:?}");
        assert!(answer.contains("frame-ancestors 'none'") && (status == 200 || !answer.contains(&preview.token)));
    }
    assert_eq!(ask(&preview, &["POST /act", host, origin, token], "{\"do\": \"dance\"}").0, 400);
    preview.act(json!({ "do": "speed", "times": -1 }));
    assert_eq!(preview.state["playing"], true);
}

#[test]
fn the_page_cannot_send_an_expression() {
    let folder = Folder::with(&format!("{CLOCK}param table = \"a.csv\""));
    let mut preview = Preview::of(&folder);
    for (name, value) in [
        ("shown", json!({ "number": "2 + 2" })),
        ("shown", json!({ "other": "5" })),
        ("table", json!({ "other": "\"b.csv\"" })),
        ("shown=2//", json!({ "number": 2 })),
    ] {
        preview.act(json!({ "do": "set", "name": name, "value": value }));
        assert!(preview.state["live"]["params"].as_array().unwrap().iter().all(|it| it["moved"] == false), "{value}");
    }
}

#[test]
fn a_taken_port_is_named_or_passed_over() {
    let (folder, taken) = (Folder::with(CLOCK), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = taken.local_addr().unwrap().port();
    folder.refuses(&format!("watch s.rd --port {port}"), 1, &format!("port {port} is taken"));
    folder.refuses("watch missing.rd", 1, "cannot read missing.rd");
    let [first, second] = [(); 2].map(|()| Preview::start(&folder, "s.rd"));
    assert_ne!(first.origin, second.origin);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it_and_leaves_no_draft() {
    let folder = Folder::with(&CLOCK.replace("frames: 3", "frames: 3; every: 900_000_000"));
    folder.interrupt("watch s.rd --port 0 -o out.gif --backend cpu", "INT", |_| folder.list("").len() > 1);
    assert_eq!(folder.list(""), ["s.rd"]);
}
