//! What is wrong with a scenario, and where.
//!
//! Each stage raises [`Problem`]s, which know only a [`Span`]. [`Sources::bind`] joins them to their text, making
//! the [`Diagnostic`]s that users see.

mod report;
mod snippet;
mod sources;
#[cfg(test)]
mod tests;

pub use report::Diagnostic;
#[cfg(feature = "import")]
pub use snippet::printable;
pub use sources::{Sources, Span, line_starts};

/// An error or a warning that is not yet bound to its source.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    is_error: bool,
    span: Option<Span>,
    message: String,
    label: Option<Box<str>>,
    help: Option<String>,
    others: Vec<(Span, String)>,
}

impl Problem {
    /// An error that belongs to no place in the source.
    pub fn general(message: impl Into<String>) -> Self {
        Self { is_error: true, span: None, message: message.into(), label: None, help: None, others: Vec::new() }
    }

    /// An error. The message is a lower-case statement of what is wrong at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), ..Self::general(message) }
    }

    /// Something suspect that does not stop a run.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
    }

    /// Puts words under the span.
    pub fn label(self, text: impl Into<String>) -> Self {
        Self { label: Some(text.into().into()), ..self }
    }

    /// Says what to type.
    pub fn help(self, text: impl Into<String>) -> Self {
        self.maybe_help(Some(text.into()))
    }

    /// Says what to type, if that is known. `None` keeps any earlier help.
    pub fn maybe_help(self, text: Option<String>) -> Self {
        Self { help: text.or(self.help), ..self }
    }

    /// Points at a further place, which may be in another text.
    pub fn also(mut self, span: Span, text: impl Into<String>) -> Self {
        self.others.push((span, text.into()));
        self
    }

    /// The same problem, with `words` before its message.
    pub fn prefixed(self, words: &str) -> Self {
        Self { message: format!("{words}{}", self.message), ..self }
    }

    /// Whether this stops a run.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    #[cfg(test)]
    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.span.into_iter().chain(self.others.iter().map(|(span, _)| *span))
    }
}

/// The known word that `word` is most likely a slip for, if any is close.
///
/// One edit is allowed for every three letters, up to three. Letter case is free, and ties go by the alphabet.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let length = lower.chars().count();
    // Edit distance is quadratic, and nobody mistypes a word this long.
    let allowed = if length > 100 { 0 } else { (length / 3).min(3) };
    let edits = |other: String| match other == lower {
        true => Some(0),
        false if allowed == 0 || other.chars().count().abs_diff(length) > allowed => None,
        false => Some(strsim::osa_distance(&lower, &other)).filter(|&edits| edits <= allowed),
    };
    let others = known.into_iter().filter(|&other| other != word);
    others.filter_map(|other| Some((edits(other.to_lowercase())?, other))).min().map(|(_, other)| other)
}
