//! Params and diagnostics as the page takes them, and values as it sends them.

use morphogen::{Constant, Diagnostic, Error, Param};
use serde_json::{Value, json};

/// The characters of a line that are shown on each side of a fault.
const CONTEXT: usize = 60;

fn value(constant: &Constant) -> Value {
    match constant {
        Constant::Number(number) => json!({ "number": number }),
        Constant::Angle(degrees) => json!({ "angle": degrees }),
        Constant::Bool(truth) => json!({ "bool": truth }),
        Constant::Vector(parts) => json!({ "vector": parts }),
        Constant::Color(channels) => json!({ "color": channels }),
        Constant::List(items) => json!({ "list": items.iter().map(value).collect::<Value>() }),
        Constant::Other(written) => json!({ "other": written }),
    }
}

/// `present` with the numbers that the page has `sent`. A page cannot send text, so it cannot have a file read.
pub fn changed(present: &Constant, sent: &Value) -> Option<Constant> {
    let numbers = |key: &str| sent[key].as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<f64>>>();
    Some(match present {
        Constant::Number(_) => Constant::Number(sent["number"].as_f64()?),
        Constant::Angle(_) => Constant::Angle(sent["angle"].as_f64()?),
        Constant::Bool(_) => Constant::Bool(sent["bool"].as_bool()?),
        Constant::Vector(_) => Constant::Vector(numbers("vector")?),
        Constant::Color(_) => Constant::Color(numbers("color")?.try_into().ok()?),
        Constant::List(items) => {
            let sent = sent["list"].as_array().filter(|sent| sent.len() == items.len())?;
            Constant::List(items.iter().zip(sent).map(|(item, sent)| changed(item, sent)).collect::<Option<_>>()?)
        }
        Constant::Other(_) => present.clone(),
    })
}

/// `written` is the param as the file has it.
pub fn param(param: &Param, written: &Param, is_moved: bool, is_whole: bool) -> Value {
    json!({
        "name": param.name,
        "value": value(&param.value),
        "written": value(&written.value),
        "range": param.range.as_ref().map(|ends| ends.each_ref().map(value)),
        "moved": is_moved,
        "whole": is_whole,
    })
}

/// `text` is that of the file called `file`.
pub fn diagnostic(diagnostic: &Diagnostic, file: &str, text: &str) -> Value {
    let position = diagnostic.position().filter(|_| diagnostic.file() == Some(file));
    let quote = position.and_then(|(line, column)| {
        let line: Vec<char> = text.lines().nth(line - 1)?.chars().collect();
        let start = (column - 1).min(line.len());
        let end = (start + diagnostic.excerpt().chars().take(2 * CONTEXT).count()).min(line.len());
        let parts = [start.saturating_sub(CONTEXT)..start, start..end, end..line.len().min(end + CONTEXT)];
        Some(parts.map(|part| line[part].iter().collect::<String>()))
    });
    json!({
        "error": diagnostic.is_error(),
        "message": diagnostic.message(),
        "hint": diagnostic.hint(),
        "line": position.map(|(line, _)| line),
        "quote": quote,
    })
}

pub fn fault(error: &Error, file: &str, text: &str) -> Vec<Value> {
    match error {
        Error::Scenario(all) => all.iter().map(|it| diagnostic(it, file, text)).collect(),
        Error::Stopped { diagnostic: it, .. } | Error::Overrun { diagnostic: it, .. } => {
            vec![diagnostic(it, file, text)]
        }
        other => vec![json!({ "error": true, "message": other.to_string() })],
    }
}
