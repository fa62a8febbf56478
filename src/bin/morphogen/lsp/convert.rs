//! Between the library's types and the protocol's.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::{
    self as lsp, CompletionItemKind as Item, DiagnosticSeverity, MarkupContent, MarkupKind, Position,
    SemanticTokenType as Token, SymbolKind as Symbol, Uri,
};
use morphogen::Diagnostic;
use morphogen::editor::{Kind, Lines, Term};
use percent_encoding::percent_decode_str;

/// How each kind shows among completions, in an outline, and in the text.
pub const KINDS: [(Kind, Item, Symbol, Token); 17] = [
    (Kind::Keyword, Item::KEYWORD, Symbol::MODULE, Token::KEYWORD),
    (Kind::Property, Item::PROPERTY, Symbol::PROPERTY, Token::PROPERTY),
    (Kind::Rule, Item::METHOD, Symbol::METHOD, Token::METHOD),
    (Kind::Label, Item::FIELD, Symbol::FIELD, Token::PROPERTY),
    (Kind::Function, Item::FUNCTION, Symbol::FUNCTION, Token::FUNCTION),
    (Kind::Argument, Item::VARIABLE, Symbol::VARIABLE, Token::PARAMETER),
    (Kind::Param, Item::CONSTANT, Symbol::CONSTANT, Token::VARIABLE),
    (Kind::Variable, Item::VARIABLE, Symbol::VARIABLE, Token::VARIABLE),
    (Kind::Species, Item::CLASS, Symbol::CLASS, Token::CLASS),
    (Kind::Substrate, Item::STRUCT, Symbol::STRUCT, Token::STRUCT),
    (Kind::BuiltIn, Item::VALUE, Symbol::VARIABLE, Token::ENUM_MEMBER),
    (Kind::Word, Item::ENUM_MEMBER, Symbol::ENUM_MEMBER, Token::ENUM_MEMBER),
    (Kind::Palette, Item::ENUM_MEMBER, Symbol::ARRAY, Token::ENUM_MEMBER),
    (Kind::Color, Item::COLOR, Symbol::CONSTANT, Token::NUMBER),
    (Kind::Number, Item::VALUE, Symbol::NUMBER, Token::NUMBER),
    (Kind::Text, Item::TEXT, Symbol::STRING, Token::STRING),
    (Kind::Comment, Item::TEXT, Symbol::STRING, Token::COMMENT),
];

/// Its row of [`KINDS`].
pub fn row(kind: Kind) -> usize {
    KINDS.iter().position(|row| row.0 == kind).unwrap_or_default()
}

/// The file that a `file:` URI names.
pub fn path(uri: &str) -> Option<PathBuf> {
    let rest = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?.1;
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).filter(|it| it.starts_with('/'));
    let bytes: Vec<u8> = percent_decode_str(local.unwrap_or(rest)).collect();
    #[cfg(unix)]
    return Some(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into());
    // `/c:/folder` is on a drive.
    #[cfg(not(unix))]
    Some(String::from_utf8_lossy(&bytes[usize::from(bytes.get(2) == Some(&b':'))..]).into_owned().into())
}

pub fn offset(lines: &Lines, position: Position) -> usize {
    lines.offset(position.line as usize, position.character as usize)
}

pub fn bytes(lines: &Lines, range: lsp::Range) -> Range<usize> {
    let start = offset(lines, range.start);
    start..offset(lines, range.end).max(start)
}

pub fn range(lines: &Lines, bytes: Range<usize>) -> lsp::Range {
    let [start, end] = [bytes.start, bytes.end].map(|offset| lines.position(offset));
    lsp::Range::new(Position::new(start.0 as u32, start.1 as u32), Position::new(end.0 as u32, end.1 as u32))
}

/// Whole texts are asked for, but a change to a part is followed too.
pub fn edited(text: &str, change: lsp::TextDocumentContentChangeEvent) -> Arc<str> {
    let replaced = change.range.map_or(0..text.len(), |range| bytes(&Lines::new(text), range));
    [&text[..replaced.start], &change.text, &text[replaced.end..]].concat().into()
}

pub fn diagnostic(found: &Diagnostic, uri: &Uri, lines: &Lines) -> lsp::Diagnostic {
    let notes = found.notes().iter().map(|(bytes, words)| lsp::DiagnosticRelatedInformation {
        location: lsp::Location::new(uri.clone(), range(lines, bytes.clone())),
        message: words.clone(),
    });
    lsp::Diagnostic {
        range: range(lines, found.range().unwrap_or_default()),
        severity: Some(if found.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        source: Some(env!("CARGO_BIN_NAME").into()),
        message: found.hint().map_or(found.message().into(), |hint| format!("{found}\nhelp: {hint}")),
        related_information: Some(notes.collect()).filter(|notes: &Vec<_>| !notes.is_empty()),
        // It comes back with a request for a quick fix.
        data: found.replacement().map(|word| [found.excerpt(), word].into()),
        ..lsp::Diagnostic::default()
    }
}

/// A term's help, under its usage if `with_usage`, in Markdown if that is among the editor's `formats`.
pub fn markup(term: &Term, with_usage: bool, formats: Option<&Vec<MarkupKind>>) -> MarkupContent {
    let usage = if with_usage { term.usage.as_str() } else { "" };
    if !formats.is_some_and(|formats| formats.contains(&MarkupKind::Markdown)) {
        let value = format!("{usage}\n\n{}{}", term.help, term.comment).trim().into();
        return MarkupContent { kind: MarkupKind::PlainText, value };
    }
    // The author's words stay inside the fence, where no link or image is live. None starts a line, so none ends it.
    let comment = if term.comment.is_empty() { String::new() } else { format!("// {}\n", term.comment) };
    let code = format!("{comment}{usage}");
    let fenced = if code.is_empty() { code } else { format!("```morphogen\n{}\n```\n\n", code.trim_end()) };
    MarkupContent { kind: MarkupKind::Markdown, value: (fenced + &term.help).trim_end().into() }
}
