use super::*;

fn find(sources: &Sources, whole: Span, part: &str) -> Span {
    let start = whole.start + sources.text(whole).find(part).unwrap();
    Span { start, end: start + part.len() }
}

#[test]
fn texts_share_one_address_space() {
    let mut sources = Sources::default();
    let file = sources.add("a.rd", "\u{feff}one\r\ntwo\rthree\né four");
    let set = sources.add("--set", "x=1");
    assert!(file.end < set.start);
    assert_eq!(sources.text(set), "x=1");

    let at = |span| sources.bind(vec![Problem::error(span, "wrong")]).remove(0);
    for (word, position) in [("one", (1, 1)), ("two", (2, 1)), ("three", (3, 1)), ("four", (4, 3))] {
        let span = find(&sources, file, word);
        assert_eq!((at(span).position(), at(span).excerpt(), sources.line(span)), (Some(position), word, position.0));
    }
    assert_eq!(at(Span { start: file.end, end: file.end }).file(), Some("a.rd"));
    assert_eq!(at(set).file(), Some("--set"));
    assert_eq!(sources.text(Span { start: set.start + 2, end: usize::MAX }), "1");
}

#[test]
fn binding_sorts_drops_repeats_and_caps() {
    let mut sources = Sources::default();
    sources.add("a.rd", &"x".repeat(100));
    let at = |start| Span { start, end: start + 1 };
    let mut problems: Vec<_> = (0..120).rev().map(|i| Problem::warning(at(i / 2), "odd")).collect();
    problems.extend([Problem::error(at(99), "wrong"), Problem::general("nowhere")]);

    let bound = sources.bind(problems);
    assert_eq!(bound.len(), 51);
    assert_eq!((bound[0].to_string().as_str(), bound[0].position()), ("nowhere", None));
    assert_eq!((bound[49].position(), bound[49].is_error()), (Some((1, 49)), false));
    assert_eq!((bound[50].message(), bound[50].is_error()), ("12 more problems are not shown", true));
}

#[test]
fn suggestions_are_close_and_independent_of_order() {
    let mut known = ["trail", "Trial", "x", "dt", "fox", "box", "position"];
    let cases = [
        ("trial", Some("Trial")),
        ("taril", Some("trail")),
        ("postoin", Some("position")),
        ("X", Some("x")),
        ("pox", Some("box")),
        ("y", None),
        ("dx", None),
        ("heading", None),
    ];
    for (word, expected) in cases {
        assert_eq!(closest(word, known), expected, "{word}");
        known.reverse();
        assert_eq!(closest(word, known), expected, "{word}");
    }
}

#[test]
fn diagnostics_cross_threads() {
    fn check<T: Clone + Send + Sync + std::error::Error + 'static>() {}
    check::<Diagnostic>();
}

#[cfg(feature = "cli")]
mod drawn {
    use miette::{GraphicalReportHandler, GraphicalTheme};

    use super::*;

    fn draw(sources: &Sources, problem: Problem) -> String {
        let mut report = String::new();
        let handler = GraphicalReportHandler::new_themed(GraphicalTheme::none()).with_width(120);
        handler.render_report(&mut report, &sources.bind(vec![problem])[0]).unwrap();
        report
    }

    #[test]
    fn labels_may_share_a_line_or_lie_in_another_text() {
        let mut sources = Sources::default();
        let file = sources.add("a.rd", "\n\tparam reach = 9\n");
        let set = sources.add("--set", "reach=red");
        let problem = Problem::error(find(&sources, set, "red"), "not a number")
            .label("a colour")
            .also(find(&sources, file, "reach"), "declared here")
            .also(find(&sources, file, "9"), "a number")
            .help("write a number");
        let expected = "  x not a number
   ,-[a.rd:2:8]
 2 |  param reach = 9
   :        ^^|^^   |
   :          |     `-- a number
   :          `-- declared here
   `----
   ,-[--set:1:7]
 1 | reach=red
   :       ^|^
   :        `-- a colour
   `----
  help: write a number
";
        assert_eq!(draw(&sources, problem), expected);
    }

    #[test]
    fn long_lines_are_clipped() {
        let mut sources = Sources::default();
        let half = "é ".repeat(200_000);
        let file = sources.add("a.rd", &format!("\n\n{half}here{half}"));
        let here = find(&sources, file, "here");
        for span in [here, Span { end: file.end, ..here }] {
            let report = draw(&sources, Problem::error(span, "wrong").also(Span { start: 2, end: 4 }, "start"));
            assert!(report.contains("a.rd:3:400001") && report.contains("here") && report.len() < 900, "{report}");
        }
    }

    #[test]
    fn every_span_draws_without_control_characters() {
        let text = "a\u{1b}[2J\r\n\n\u{202e}é\u{9b}\r";
        let mut sources = Sources::default();
        sources.add("\u{7}.rd", text);
        for (start, end) in (0..=text.len()).flat_map(|end| (0..=end).map(move |start| (start, end))) {
            let report = draw(&sources, Problem::error(Span { start, end }, text).label(text).help(text));
            assert!(!report.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{report:?}");
            assert!(report.contains(".rd:"), "{report}");
        }
    }
}
