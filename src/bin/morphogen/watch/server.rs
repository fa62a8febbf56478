//! Serves the page on loopback, and nothing from the disk.
//!
//! `GET /next?frame=N&state=M` waits for something newer, and answers with a line of JSON and then a frame's RGBA if
//! there is a new one. `POST /act` takes an [`Action`](super::session::Action). Both need the token that is in the page.

use std::io::{self, ErrorKind, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use morphogen::Error;
use serde_json::json;
use tiny_http::{Header, Method, Request, Response, Server};

use super::Message;
use super::board::Board;

const USUAL_PORTS: std::ops::Range<u16> = 7420..7440;
/// Requests that are being answered at once. A viewer has two at most.
const MOST_REQUESTS: usize = 64;
/// Room for a matrix of 256 by 256.
const MOST_BODY: usize = 2 << 20;
/// A request for a frame is answered after this long in any case, so that one from a closed page does not linger.
const PATIENCE: Duration = Duration::from_secs(5);

const PAGE: &str = include_str!("page/index.html");
const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 6] = [
    ("/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/params.js", SCRIPT, include_str!("page/params.js")),
    ("/plot.js", SCRIPT, include_str!("page/plot.js")),
];
const HEADERS: [(&str, &str); 4] = [
    ("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

struct Site {
    token: String,
    board: Arc<Board>,
    session: Sender<Message>,
}

/// Starts the server, and returns the address of the page.
pub fn serve(port: Option<u16>, board: Arc<Board>, session: Sender<Message>) -> Result<String, Error> {
    let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let failed = |cause: &dyn std::fmt::Display| Error::Engine(format!("cannot serve the preview: {cause}"));
    let listener = match port {
        Some(port) => bind(port).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => failed(&format_args!("port {port} is taken; name another, or leave out --port")),
            _ => failed(&format_args!("port {port}: {error}")),
        })?,
        None => USUAL_PORTS.map(bind).find(Result::is_ok).unwrap_or_else(|| bind(0)).map_err(|error| failed(&error))?,
    };
    let address = listener.local_addr().map_err(|error| failed(&error))?;
    let server = Server::from_listener(without_delay(listener), None).map_err(|error| failed(&error))?;
    let site = Arc::new(Site { token: format!("{:032x}", rand::random::<u128>()), board, session });
    std::thread::spawn(move || {
        // A request that is dropped is answered with an error.
        for request in server.incoming_requests().filter(|_| Arc::strong_count(&site) <= MOST_REQUESTS) {
            let site = site.clone();
            // An error means that the viewer has gone.
            let _ = std::thread::Builder::new().spawn(move || site.answer(request));
        }
    });
    Ok(format!("http://{address}/"))
}

/// The end of a small answer would otherwise wait 40 ms for an acknowledgement. Connections inherit the setting.
fn without_delay(listener: TcpListener) -> TcpListener {
    #[cfg(unix)]
    use std::os::fd::OwnedFd as Handle;
    #[cfg(windows)]
    use std::os::windows::io::OwnedSocket as Handle;

    let socket = std::net::TcpStream::from(Handle::from(listener));
    let _ = socket.set_nodelay(true);
    Handle::from(socket).into()
}

fn header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

/// Another site could reach loopback under a name of its own. The port may differ from ours, through a tunnel.
fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

fn send(request: Request, status: u16, kind: &str, parts: [&[u8]; 2]) -> io::Result<()> {
    let headers = HEADERS.into_iter().chain([("Content-Type", kind)]);
    let headers = headers.filter_map(|(name, value)| Header::from_bytes(name, value).ok()).collect();
    let length = Some(parts[0].len() + parts[1].len());
    let response = Response::new(status.into(), headers, parts[0].chain(parts[1]), length, None);
    request.respond(response.with_chunked_threshold(usize::MAX))
}

fn say(request: Request, status: u16, words: &str) -> io::Result<()> {
    send(request, status, "text/plain; charset=utf-8", [words.as_bytes(), &[]])
}

impl Site {
    fn answer(&self, request: Request) -> io::Result<()> {
        let Some(host) = header(&request, "Host").filter(|host| is_loopback(host)) else {
            return say(request, 403, "the preview answers only to 127.0.0.1 and localhost");
        };
        let is_ours = header(&request, "Origin").map(|origin| origin.strip_prefix("http://") == Some(host));
        let has_token = header(&request, "X-Token") == Some(&self.token);
        let url = request.url().to_owned();
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        let asset = ASSETS.iter().find(|asset| asset.0 == path);
        match (request.method(), path, asset) {
            _ if is_ours == Some(false) => say(request, 403, "the preview answers only to its own page"),
            (Method::Get | Method::Head, "/", _) => {
                send(request, 200, "text/html; charset=utf-8", [PAGE.replace("{token}", &self.token).as_bytes(), &[]])
            }
            (Method::Get | Method::Head, _, Some((_, kind, text))) => send(request, 200, kind, [text.as_bytes(), &[]]),
            (Method::Get, "/next", _) if has_token => self.next(request, query),
            (Method::Post, "/act", _) if has_token && is_ours.is_some() => self.act(request),
            (_, "/next" | "/act", _) => say(request, 403, "the preview answers only to its own page"),
            _ => say(request, 404, "there is no such page"),
        }
    }

    fn next(&self, request: Request, query: &str) -> io::Result<()> {
        let number = |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.parse().ok()).unwrap_or(0);
        let seen = [number("frame="), number("state=")];
        let pinned = self.board.next(seen, || _ = self.session.send(Message::Wake), PATIENCE);
        let frame = pinned.frame.as_deref().filter(|_| pinned.frame_number != seen[0]);
        let line = json!({
            "seen": [pinned.frame_number, pinned.state_number],
            "state": (pinned.state_number != seen[1]).then_some(&*pinned.state),
            "frame": frame.map(|(_, facts)| facts),
        });
        let pixels = frame.map_or(&[][..], |(frame, _)| frame.pixels.as_flattened());
        send(request, 200, "application/octet-stream", [format!("{line}\n").as_bytes(), pixels])
    }

    fn act(&self, mut request: Request) -> io::Result<()> {
        let mut body = Vec::new();
        if request.as_reader().take(MOST_BODY as u64 + 1).read_to_end(&mut body)? > MOST_BODY {
            return say(request, 413, "that is too large to be an action");
        }
        match serde_json::from_slice(&body) {
            Ok(action) => {
                let (doing, done) = std::sync::mpsc::channel();
                let _ = self.session.send(Message::Act(action, doing));
                let _ = done.recv();
                say(request, 200, "")
            }
            Err(error) => say(request, 400, &format!("that is no action: {error}")),
        }
    }
}
