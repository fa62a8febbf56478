//! The requests that are answered about a document.

use std::collections::BTreeMap;
use std::ops::Range;

use lsp_server::ErrorCode;
use lsp_types::request::{self as asked, Request};
use lsp_types::{self as lsp, Documentation, TextDocumentClientCapabilities as Client, TextEdit};
use morphogen::editor::{self, Document, Kind, Lines, Symbol};
use serde_json::{Value, json};

use super::convert::{self, KINDS, markup, row};
use super::{Open, Refusal};

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::FULL, "save": true },
        "completionProvider": { "triggerCharacters": ["."] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "colorProvider": true,
        "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QUICKFIX] },
        "semanticTokensProvider": { "legend": { "tokenTypes": KINDS.map(|it| it.3), "tokenModifiers": [] }, "full": true },
    })
}

pub fn answer(method: &str, params: Value, open: &BTreeMap<String, Open>, client: &Client) -> Result<Value, Refusal> {
    let uri = params.pointer("/textDocument/uri").and_then(Value::as_str).unwrap_or_default();
    let subject = open.get(uri).map(|open| Subject { open, lines: Lines::new(&open.text), client });
    let asking = Asking { params, subject };
    match method {
        asked::Completion::METHOD => asking.by::<asked::Completion>(Subject::complete),
        asked::SignatureHelpRequest::METHOD => asking.by::<asked::SignatureHelpRequest>(Subject::signature),
        asked::HoverRequest::METHOD => asking.by::<asked::HoverRequest>(Subject::hover),
        asked::GotoDefinition::METHOD => asking.by::<asked::GotoDefinition>(Subject::definition),
        asked::References::METHOD => asking.by::<asked::References>(Subject::references),
        asked::DocumentHighlightRequest::METHOD => asking.by::<asked::DocumentHighlightRequest>(Subject::uses),
        asked::DocumentSymbolRequest::METHOD => asking.by::<asked::DocumentSymbolRequest>(Subject::symbols),
        asked::Formatting::METHOD => asking.by::<asked::Formatting>(Subject::format),
        asked::DocumentColor::METHOD => asking.by::<asked::DocumentColor>(Subject::colors),
        asked::ColorPresentationRequest::METHOD => asking.by::<asked::ColorPresentationRequest>(Subject::spellings),
        asked::CodeActionRequest::METHOD => asking.by::<asked::CodeActionRequest>(Subject::fixes),
        asked::SemanticTokensFullRequest::METHOD => asking.by::<asked::SemanticTokensFullRequest>(Subject::tokens),
        _ => Err(Refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}

struct Asking<'a> {
    params: Value,
    subject: Option<Subject<'a>>,
}

impl<'a> Asking<'a> {
    fn by<R: Request>(self, answer: fn(&Subject<'a>, R::Params) -> R::Result) -> Result<Value, Refusal> {
        let params = serde_json::from_value(self.params)?;
        let subject = self.subject.ok_or(Refusal(ErrorCode::InvalidParams, "that document is not open".into()))?;
        Ok(serde_json::to_value(answer(&subject, params))?)
    }
}

/// The document that a request is about, and who asks.
struct Subject<'a> {
    open: &'a Open,
    lines: Lines<'a>,
    client: &'a Client,
}

impl Subject<'_> {
    fn document(&self) -> Document<'_> {
        Document::new(&self.open.text)
    }

    fn offset(&self, place: &lsp::TextDocumentPositionParams) -> usize {
        convert::offset(&self.lines, place.position)
    }

    fn range(&self, bytes: Range<usize>) -> lsp::Range {
        convert::range(&self.lines, bytes)
    }

    fn location(&self, bytes: Range<usize>) -> lsp::Location {
        lsp::Location::new(self.open.uri.clone(), self.range(bytes))
    }

    fn complete(&self, params: lsp::CompletionParams) -> Option<lsp::CompletionResponse> {
        let (text, offset) = (&self.open.text, self.offset(&params.text_document_position));
        // A range's second dot would pop a list up over the number that is being typed.
        let is_by_dot = params.context.is_some_and(|context| context.trigger_character.is_some());
        if is_by_dot && text[..offset].ends_with("..") {
            return None;
        }
        let (typed, terms) = Document::completions(text, offset);
        let has_colon = text[offset..].trim_start_matches(' ').starts_with(':');
        let abilities = self.client.completion.as_ref().and_then(|it| it.completion_item.as_ref());
        let formats = abilities.and_then(|it| it.documentation_format.as_ref());
        let items = terms.iter().enumerate().map(|(rank, term)| {
            let colon = if matches!(term.kind, Kind::Property | Kind::Label) { ":" } else { "" };
            let ending = if colon.is_empty() || has_colon { "" } else { ": " };
            lsp::CompletionItem {
                label: format!("{}{colon}", term.name),
                kind: Some(KINDS[row(term.kind)].1),
                detail: Some(term.usage.clone()),
                documentation: Some(Documentation::MarkupContent(markup(term, false, formats))),
                sort_text: Some(format!("{rank:06}")),
                text_edit: Some(TextEdit::new(self.range(typed.clone()), format!("{}{ending}", term.name)).into()),
                ..lsp::CompletionItem::default()
            }
        });
        Some(items.collect::<Vec<_>>().into())
    }

    fn signature(&self, params: lsp::SignatureHelpParams) -> Option<lsp::SignatureHelp> {
        let found = Document::signature(&self.open.text, self.offset(&params.text_document_position_params))?;
        let usage = Lines::new(&found.term.usage);
        let parameters = found.parameters.iter().map(|bytes| lsp::ParameterInformation {
            label: lsp::ParameterLabel::LabelOffsets([bytes.start, bytes.end].map(|at| usage.position(at).1 as u32)),
            documentation: None,
        });
        let abilities = self.client.signature_help.as_ref().and_then(|it| it.signature_information.as_ref());
        let help = markup(&found.term, false, abilities.and_then(|it| it.documentation_format.as_ref()));
        let signature = lsp::SignatureInformation {
            label: found.term.usage.clone(),
            documentation: Some(Documentation::MarkupContent(help)),
            parameters: Some(parameters.collect()),
            active_parameter: None,
        };
        // To leave it out would mean the first.
        let active_parameter = Some(found.active.unwrap_or(found.parameters.len()) as u32);
        Some(lsp::SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
    }

    fn hover(&self, params: lsp::HoverParams) -> Option<lsp::Hover> {
        let (word, term) = self.document().help(self.offset(&params.text_document_position_params))?;
        let formats = self.client.hover.as_ref().and_then(|it| it.content_format.as_ref());
        Some(lsp::Hover {
            contents: lsp::HoverContents::Markup(markup(&term, true, formats)),
            range: Some(self.range(word)),
        })
    }

    fn definition(&self, params: lsp::GotoDefinitionParams) -> Option<lsp::GotoDefinitionResponse> {
        Some(self.location(self.document().definition(self.offset(&params.text_document_position_params))?).into())
    }

    fn references(&self, params: lsp::ReferenceParams) -> Option<Vec<lsp::Location>> {
        let (document, offset) = (self.document(), self.offset(&params.text_document_position));
        let left_out = document.definition(offset).filter(|_| !params.context.include_declaration);
        let uses = document.uses(offset).into_iter().filter(|it| Some(it) != left_out.as_ref());
        Some(uses.map(|it| self.location(it)).collect())
    }

    fn uses(&self, params: lsp::DocumentHighlightParams) -> Option<Vec<lsp::DocumentHighlight>> {
        let uses = self.document().uses(self.offset(&params.text_document_position_params));
        Some(uses.into_iter().map(|it| lsp::DocumentHighlight { range: self.range(it), kind: None }).collect())
    }

    fn symbols(&self, _: lsp::DocumentSymbolParams) -> Option<lsp::DocumentSymbolResponse> {
        Some(self.outline(self.document().symbols()).into())
    }

    #[expect(deprecated, reason = "the field `deprecated` has to be filled in")]
    fn outline(&self, symbols: Vec<Symbol>) -> Vec<lsp::DocumentSymbol> {
        let convert = |Symbol { name, kind, range, focus, children }| lsp::DocumentSymbol {
            name,
            kind: KINDS[row(kind)].2,
            range: self.range(range),
            selection_range: self.range(focus),
            children: Some(self.outline(children)),
            detail: None,
            tags: None,
            deprecated: None,
        };
        symbols.into_iter().map(convert).collect()
    }

    /// A text with mistakes gets no edit and no error, since its diagnostics show them and a save should go ahead.
    fn format(&self, _: lsp::DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        let text = &*self.open.text;
        let changed = Some(editor::format(text).ok()?).filter(|formatted| formatted != text);
        Some(changed.into_iter().map(|formatted| TextEdit::new(self.range(0..text.len()), formatted)).collect())
    }

    fn colors(&self, _: lsp::DocumentColorParams) -> Vec<lsp::ColorInformation> {
        let swatch = |(bytes, [red, green, blue, alpha]): (_, [f32; 4])| lsp::ColorInformation {
            range: self.range(bytes),
            color: lsp::Color { red, green, blue, alpha },
        };
        self.document().colors().into_iter().map(swatch).collect()
    }

    fn spellings(&self, params: lsp::ColorPresentationParams) -> Vec<lsp::ColorPresentation> {
        let lsp::Color { red, green, blue, alpha } = params.color;
        let written = &self.open.text[convert::bytes(&self.lines, params.range)];
        let presented = |label: String| lsp::ColorPresentation {
            text_edit: Some(TextEdit::new(params.range, label.clone())),
            label,
            additional_text_edits: None,
        };
        editor::color_spellings([red, green, blue, alpha], written).into_iter().map(presented).collect()
    }

    fn fixes(&self, params: lsp::CodeActionParams) -> Option<lsp::CodeActionResponse> {
        let fix = |diagnostic: lsp::Diagnostic| {
            let (slip, word): (String, String) = serde_json::from_value(diagnostic.data.clone()?).ok()?;
            // The text may have changed since it was checked.
            let bytes =
                Some(convert::bytes(&self.lines, diagnostic.range)).filter(|it| self.open.text[it.clone()] == slip)?;
            let edits = (self.open.uri.clone(), vec![TextEdit::new(self.range(bytes), word.clone())]);
            Some(lsp::CodeActionOrCommand::CodeAction(lsp::CodeAction {
                title: format!("Change to `{word}`"),
                kind: Some(lsp::CodeActionKind::QUICKFIX),
                edit: Some(lsp::WorkspaceEdit::new([edits].into())),
                diagnostics: Some(vec![diagnostic]),
                is_preferred: Some(true),
                ..lsp::CodeAction::default()
            }))
        };
        Some(params.context.diagnostics.into_iter().filter_map(fix).collect())
    }

    fn tokens(&self, _: lsp::SemanticTokensParams) -> Option<lsp::SemanticTokensResult> {
        let mut last = lsp::Position::default();
        let token = |(bytes, kind)| {
            let lsp::Range { start, end } = self.range(bytes);
            let last = std::mem::replace(&mut last, start);
            lsp::SemanticToken {
                delta_line: start.line - last.line,
                delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                length: end.character - start.character,
                token_type: row(kind) as u32,
                token_modifiers_bitset: 0,
            }
        };
        let data = self.document().highlights().into_iter().map(token).collect();
        Some(lsp::SemanticTokens { result_id: None, data }.into())
    }
}
