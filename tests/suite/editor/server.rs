//! The language server, as an editor meets it.

use serde_json::{Value, json};

use super::client::Client;

const BUFFER: &str = "untitled:Untitled-1";

fn at(line: u32, character: u32) -> Value {
    json!({ "position": { "line": line, "character": character } })
}

fn range(line: u32, from: u32, to: u32) -> Value {
    json!({ "start": at(line, from)["position"], "end": at(line, to)["position"] })
}

#[test]
fn diagnostics_follow_the_unsaved_text() {
    let mut client = Client::new();
    // The letter takes two UTF-16 units and four bytes.
    let found = client.open(BUFFER, "\u{feff}substrate trail { }\r\nmeasure 𝛼 = sum(trial)\r\n");
    let message = "nothing is named `trial`\nhelp: did you mean `trail`, declared on line 1?";
    assert_eq!(
        [&found[0]["range"], &found[0]["severity"], &found[0]["message"]],
        [&range(1, 17, 22), &json!(1), &json!(message)]
    );

    let asking = json!({ "range": range(1, 17, 17), "context": { "diagnostics": found } });
    let fix = &client.about(BUFFER, "codeAction", asking.clone())[0]["edit"]["changes"][BUFFER][0];
    client.change(BUFFER, 1, json!({ "range": fix["range"], "text": fix["newText"] }));
    assert_eq!(client.published(), json!({ "uri": BUFFER, "version": 1, "diagnostics": [] }));
    assert_eq!(client.about(BUFFER, "codeAction", asking), json!([]));

    client.change(BUFFER, 2, json!({ "text": "param idle = 1" }));
    assert_eq!(client.published()["diagnostics"][0]["severity"], 2);
    client.change(BUFFER, 3, json!({ "text": "measure a = 1\rmeasure a = 2" }));
    let note = json!({ "location": { "uri": BUFFER, "range": range(0, 8, 9) }, "message": "first here" });
    assert_eq!(client.published()["diagnostics"][0]["relatedInformation"][0], note);
    client.tell("textDocument/didClose", json!({ "textDocument": { "uri": BUFFER } }));
    assert_eq!(client.published()["diagnostics"], json!([]));
}

#[test]
fn inputs_are_found_beside_the_file_or_in_the_workspace() {
    let mut client = Client::new();
    let text = "species a { from: \"a.csv\" }";
    let places =
        [("my é%", client.uri("my%20%C3%A9%25/s.rd")), ("[é]", client.uri("[é]/s.rd")), ("root", BUFFER.into())];
    for (folder, uri) in places {
        assert!(client.open(&uri, text)[0]["message"].as_str().unwrap().starts_with("cannot read"));
        std::fs::create_dir(client.folder.path(folder)).unwrap();
        client.folder.write(&format!("{folder}/a.csv"), "x,y\n1,2\n");
        client.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
        assert_eq!(client.published()["diagnostics"], json!([]), "{uri}");
        client.tell("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
        client.published();
    }
}

#[cfg(unix)]
#[test]
fn a_scenario_cannot_read_the_editors_messages() {
    let mut client = Client::new();
    let found = client.open(BUFFER, "species a { from: \"/dev/stdin\" }");
    assert!(found[0]["message"].as_str().unwrap().starts_with("this is a pipe"));
    assert_eq!(client.about(BUFFER, "documentSymbol", json!({}))[0]["name"], "a");
}

#[test]
fn a_burst_of_edits_is_not_compiled_edit_by_edit() {
    let mut client = Client::new();
    client.open(BUFFER, "");
    // Short to send, and long to compile.
    let text = |version| format!("measure m = sum([sin(step * i) for i in 0..3000])\nmeasure n = edit{version}");
    (1..=300).for_each(|version| client.change(BUFFER, version, json!({ "text": text(version) })));
    let mut published = vec![client.published()];
    while published.last().unwrap()["version"] != 300 {
        published.push(client.published());
    }
    assert!(published.len() < 30, "{} versions were published", published.len());
    assert_eq!(published.last().unwrap()["diagnostics"][0]["message"], "nothing is named `edit300`");
}

#[test]
fn a_half_written_text_gets_every_kind_of_help() {
    let mut client = Client::new();
    let text = "param 𝛼 = #f80 // ![a](b)\r\nspecies ant {\r\n  var é = 𝛼\r\n  steer 𝛼, di";
    assert_eq!(client.open(BUFFER, text)[0]["message"], "this `{` is never closed\nhelp: add the matching `}`");

    let first = &client.about(BUFFER, "completion", at(3, 14))[0];
    assert_eq!(first["textEdit"], json!({ "range": range(3, 12, 14), "newText": "distance: " }));
    assert_eq!(first["documentation"]["kind"], "plaintext");
    let signature = client.about(BUFFER, "signatureHelp", at(3, 999));
    assert_eq!(signature["activeParameter"], 1);
    assert_eq!(signature["signatures"][0]["parameters"][1]["label"], json!([13, 22]));

    let hover = client.about(BUFFER, "hover", at(3, 8));
    assert_eq!(hover["contents"]["value"], "```morphogen\n// ![a](b)\nparam 𝛼 = #f80\n```");
    assert_eq!(client.about(BUFFER, "hover", at(2, 0)), Value::Null);
    assert_eq!(client.about(BUFFER, "definition", at(2, 10)), json!({ "uri": BUFFER, "range": range(0, 6, 8) }));
    let mut asking = at(0, 6);
    asking["context"] = json!({ "includeDeclaration": false });
    let uses = [range(2, 10, 12), range(3, 8, 10)].map(|range| json!({ "uri": BUFFER, "range": range }));
    assert_eq!(client.about(BUFFER, "references", asking), json!(uses));
    assert_eq!(client.about(BUFFER, "documentHighlight", at(0, 6)).as_array().unwrap().len(), 3);
    assert_eq!(client.about(BUFFER, "documentSymbol", json!({}))[1]["children"][0]["selectionRange"], range(2, 6, 7));

    let mut swatch = client.about(BUFFER, "documentColor", json!({}))[0].take();
    assert_eq!(swatch["range"], range(0, 11, 15));
    swatch["color"]["blue"] = 1.into();
    assert_eq!(client.about(BUFFER, "colorPresentation", swatch)[0]["textEdit"]["newText"], "#ff88ff");
    let tokens = client.about(BUFFER, "semanticTokens/full", json!({}));
    let places: Vec<_> = tokens["data"].as_array().unwrap().chunks(5).map(|token| &token[..3]).take(5).collect();
    assert_eq!(json!(places), json!([[0, 0, 5], [0, 6, 2], [0, 5, 4], [0, 5, 10], [1, 0, 7]]));
}

#[test]
fn formatting_edits_only_an_untidy_text_that_parses() {
    let mut client = Client::new();
    let edit = json!({ "range": { "start": at(0, 0)["position"], "end": at(1, 1)["position"] }, "newText": "world {\r\n}\r\n" });
    for (text, edits) in [("world{\r\n}", json!([edit])), ("world { }\n", json!([])), ("world{", Value::Null)] {
        client.open(BUFFER, text);
        let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
        assert_eq!(client.about(BUFFER, "formatting", options), edits);
    }
}

#[test]
fn faulty_messages_are_refused_and_the_server_goes_on() {
    let mut client = Client::unintroduced();
    assert_eq!(client.ask("textDocument/hover", json!({}))["error"]["code"], -32002);
    assert_eq!(client.ask("initialize", Value::Null)["result"]["capabilities"]["hoverProvider"], true);
    let unopened = json!({ "textDocument": { "uri": BUFFER }, "position": at(0, 0)["position"] });
    let requests = [
        ("initialize", json!({}), -32600),
        ("textDocument/fly", json!({}), -32601),
        ("textDocument/hover", json!([1]), -32602),
        ("textDocument/hover", unopened, -32602),
    ];
    for (method, params, code) in requests {
        assert_eq!(client.ask(method, params)["error"]["code"], code);
    }
    for (body, code) in
        [("{\"id\": 1,", -32700), ("", -32700), (&"[".repeat(100_000), -32700), ("{\"method\": 5}", -32600)]
    {
        client.send(body);
        assert_eq!(client.response()["error"]["code"], code);
    }
    client.tell("textDocument/didOpen", json!({ "textDocument": 1 }));
    client.change("untitled:other", 1, json!({ "text": "" }));
    assert_eq!(client.open(BUFFER, "measure a = 1"), json!([]));
    assert_eq!(client.about(BUFFER, "hover", at(u32::MAX, u32::MAX)), Value::Null);
    let large = client.open(BUFFER, &" ".repeat(5 << 20));
    assert!(large[0]["message"].as_str().unwrap().contains("larger than 4 MiB"));

    assert_eq!(client.ask("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.ask("textDocument/hover", json!({}))["error"]["code"], -32600);
    client.tell("exit", Value::Null);
    assert_eq!(client.status(), Some(0));
}

#[test]
fn it_ends_with_a_failure_if_the_editor_goes_or_talks_nonsense() {
    for bytes in ["", "hello\r\n", "Content-Length: 99999999999999\r\n\r\n{"] {
        let mut client = Client::new();
        client.write(bytes);
        assert_eq!(client.status(), Some(1));
    }
}
