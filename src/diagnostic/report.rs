//! Problems bound to their source, ready to show.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::ops::Range;

use miette::{LabeledSpan, Severity, SourceCode};

use super::snippet::{Snippet, printable};
use super::{Problem, Sources, closest};

const MOST_SHOWN: usize = 50;
/// In characters. Messages quote the source, where a name may be of any length.
const LONGEST_MESSAGE: usize = 1000;

/// An error or a warning about a scenario, with the place it points at.
///
/// It displays as its message alone. For the source line, the labels and the hint, hand it to a [`miette`] reporter.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: String,
    hint: Option<String>,
    is_error: bool,
    // Boxed to keep a `Result` that holds a diagnostic small.
    location: Option<Box<Location>>,
}

#[derive(Clone, Debug)]
struct Location {
    file: String,
    position: (usize, usize),
    excerpt: String,
    range: Range<usize>,
    notes: Vec<(Range<usize>, String)>,
    snippet: Snippet,
}

impl Diagnostic {
    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to type instead.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// Whether this is an error rather than a warning.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The name of the file or override that it points into.
    pub fn file(&self) -> Option<&str> {
        self.location.as_ref().map(|location| location.file.as_str())
    }

    /// The line and the column, in characters, both from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.location.as_ref().map(|location| location.position)
    }

    /// The text that it points at, exactly as written. Empty if it points nowhere.
    pub fn excerpt(&self) -> &str {
        self.location.as_ref().map_or("", |location| &location.excerpt)
    }

    /// The bytes of its file or override that it points at.
    pub fn range(&self) -> Option<Range<usize>> {
        self.location.as_ref().map(|location| location.range.clone())
    }

    /// The words that it puts under ranges of that text, such as "first here".
    pub fn notes(&self) -> &[(Range<usize>, String)] {
        self.location.as_ref().map_or(&[], |location| &location.notes)
    }

    /// The word that the excerpt is probably a slip for.
    pub fn replacement(&self) -> Option<&str> {
        let (word, _) = self.hint()?.strip_prefix("did you mean `")?.split_once('`')?;
        closest(self.excerpt(), [word])
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn severity(&self) -> Option<Severity> {
        Some(if self.is_error { Severity::Error } else { Severity::Warning })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(self.hint()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.location.as_ref()?.snippet)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.location.as_ref()?.snippet.labels()))
    }
}

impl Sources {
    /// The problems of a text that stands alone, ready to show.
    pub fn report(name: &std::path::Path, text: &str, problems: Vec<Problem>) -> Vec<Diagnostic> {
        let mut sources = Self::default();
        sources.add(&name.display().to_string(), text);
        sources.bind(problems)
    }

    /// Puts problems in order of position, without repeats. After the first 50, one more counts the rest.
    pub fn bind(&self, mut problems: Vec<Problem>) -> Vec<Diagnostic> {
        // An error goes before a warning that it repeats, so that it is the one kept.
        problems.sort_by_key(|problem| (problem.span.map(|span| span.start), !problem.is_error));
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert((problem.span, problem.message.clone())));

        let rest = problems.split_off(problems.len().min(MOST_SHOWN));
        if !rest.is_empty() {
            let are = if rest.len() == 1 { "problem is" } else { "problems are" };
            let count = Problem::general(format!("{} more {are} not shown", rest.len()));
            problems.push(Problem { is_error: rest.iter().any(Problem::is_error), ..count });
        }
        problems.iter().map(|problem| self.diagnostic(problem)).collect()
    }

    fn diagnostic(&self, problem: &Problem) -> Diagnostic {
        Diagnostic {
            message: legible(&problem.message),
            hint: problem.help.as_deref().map(legible),
            is_error: problem.is_error,
            location: self.location(problem).map(Box::new),
        }
    }

    fn location(&self, problem: &Problem) -> Option<Location> {
        let mut marks = vec![(problem.span?, problem.label.as_deref(), true)];
        marks.extend(problem.others.iter().map(|(span, words)| (*span, Some(words.as_str()), false)));
        marks.sort_by_key(|(span, ..)| span.start);
        let place = self.place(problem.span?)?;
        let (mut snippet, mut notes) = (Snippet::default(), Vec::new());
        for (span, words, primary) in marks {
            let (marked, words) = (self.place(span)?, words.map(legible));
            snippet.mark(&marked, words.clone(), primary);
            notes.extend(words.filter(|_| marked.file == place.file).map(|words| (marked.range, words)));
        }
        let position = (place.line, place.column());
        Some(Location {
            file: place.file.into(),
            position,
            excerpt: place.excerpt.into(),
            range: place.range,
            notes,
            snippet,
        })
    }
}

fn legible(words: &str) -> String {
    match words.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => printable(&words[..end]) + "…",
        None => printable(words),
    }
}
