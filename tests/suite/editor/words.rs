//! What a `Document` knows of its words. `|` marks the cursor.

use morphogen::editor::{Document, Kind, Lines, check, color_spellings, format};
use morphogen::{Scenario, Settings};

use super::layout::corpus;
use crate::harness::*;

const AROUND: &str = "
// How far
// it looks.
param reach = 9 in 1..40
param größe = 2   // Beside.
fn twice(x, by) = 2 * x * by
substrate trail { }
species ant { var load = 0; let hidden = 1 }
species moth { var age = 0 }
";

/// The text after the declarations above, and the cursor in it.
fn marked(text: &str) -> (String, usize) {
    (format!("{AROUND}{}", text.replace('|', "")), AROUND.len() + text.find('|').unwrap())
}

/// Labels and properties have their colons, and functions their brackets.
fn offered(text: &str) -> Vec<String> {
    let (text, cursor) = marked(text);
    let ending = |kind| match kind {
        Kind::Label | Kind::Property => ":",
        Kind::Function => "()",
        _ => "",
    };
    Document::completions(&text, cursor).1.into_iter().map(|term| term.name + ending(term.kind)).collect()
}

#[test]
fn some_places_take_only_a_few_words() {
    let cases = [
        ("spe|", "param let var fn measure world render species substrate react force wall"),
        ("world { edges: | }", "wrap bounce absorb"),
        ("render { draw ant, blend: a|", "add over"),
        ("substrate s { start: image(\"a.png\", fit: |", "contain stretch cover"),
        ("species s {\n  steer trail, turn: 1deg,\n    |, width: 1\n}", "distance: spread:"),
        ("species s { steer(trail, distance: mix(1, 2, 3), |) }", "spread: turn: width:"),
        ("species s { steer trail, dis|tance: 1, turn: 0 }", "distance: spread: width:"),
        ("species s { become moth, heading: 0, | }", "position: velocity: age:"),
        ("force on: ant, from: moth, |", "range: pull: where:"),
        ("force on: ant, from: ant, pull: other.|", "load position heading velocity kind"),
        ("react ant + |", "ant moth nothing"),
        ("react moth -> ant, rate: 1 {\n  first.|", "load age position heading velocity kind"),
        ("var best = 0, |", "next:"),
        ("let a = b |", "and or then else for in"),
        ("param |", ""),
        ("fn f(a, |", ""),
        ("let a = 1.|", ""),
        ("let a = 1|", ""),
        ("let a = #f|", ""),
        ("let a = \"b|\"", ""),
        ("let a = 1 // |", ""),
        ("species s { die | }", ""),
    ];
    for (text, expected) in cases {
        assert_eq!(offered(text).join(" "), expected, "{text}");
    }
}

#[test]
fn other_places_take_what_is_in_scope() {
    let cases = [
        ("world { seed: 1\n|\n}", "size: edges:", "seed: forward let reach"),
        ("species s { var own = 0\n  fo|\nrender { }", "forward count: var if own heading", "blur draw reach load"),
        ("species s { if a { | } }", "forward let", "count: var"),
        ("substrate s { |", "blur start: s", "forward var heading"),
        ("render { frames: 1; |", "draw zoom:", "frames: forward"),
        (
            "species s { let a = 1; if a { let b = 1 }\n forward sin(|\n let c = 1; var d = 1 }",
            "a d größe twice() step",
            "b c load x",
        ),
        ("species s { let a = | }", "reach trail pi noise() magma tomato true", "a forward wrap other"),
        ("fn f(p) = [| for i in 0..p]", "i p", "x"),
        ("let a = [i for i in 0..2] + 0..|", "reach", "i x"),
        ("render { draw ant, color: |", "load", "age hidden"),
        ("measure m = mean(|", "load age over: where:", "hidden"),
        ("species s { let n = count(range: 1, where: |", "other r offset toward", "first over:"),
        ("react ant + moth -> ant, when: |", "first second r", "other"),
        ("let a = center.|", "x y", "reach"),
    ];
    for (text, present, absent) in cases {
        let offered = offered(text);
        let is_offered = |word: &&str| offered.iter().any(|it| it == word);
        assert_eq!(present.split(' ').find(|word| !is_offered(word)), None, "{text}");
        assert_eq!(absent.split(' ').find(is_offered), None, "{text}");
    }
}

#[test]
fn the_likeliest_come_first() {
    let cases = [("render { draw trail, palette: |", "magma"), ("render { background: |", "aliceblue")];
    for (text, first) in cases.into_iter().chain([("species s { deposit |", "trail"), ("let n = count(over: |", "ant")])
    {
        assert_eq!(offered(text)[0], first);
    }
}

#[test]
fn the_checker_knows_every_word_that_is_offered() {
    let places = [
        "force on: ant, from: ant, range: 1, pull: |",
        "force on: ant, from: ant, range: 1, pull: other.|",
        "react ant + ant -> ant, range: 1, rate: 1, when: |",
        "species s { | }",
        "substrate s { | }",
        "render { | }",
        "world { | }",
        "world { edges: | }",
        "render { draw ant, | }",
        "let a = center.|",
    ];
    for place in places {
        for word in offered(place).into_iter().filter(|word| word != "nothing") {
            let typed = place.replace('|', &word.replace(':', ": 1"));
            let Err(error) = Scenario::parse(&format!("{AROUND}{typed}"), &Settings::default()) else { continue };
            let is_unknown = [
                "nothing is named",
                "no function is",
                "has no `",
                "has no rule",
                "has no property",
                "has no variable",
                "`absorb`, not `",
            ]
            .iter()
            .any(|it| error.to_string().contains(it));
            // These are offered as the start of something longer, or are parts of another type.
            let is_partial = ["other", "first", "second", "s", "position", "heading", "velocity"]
                .contains(&word.as_str())
                || place.starts_with("let") && !["x", "y"].contains(&word.as_str());
            assert!(!is_unknown || is_partial, "{typed}: {error}");
        }
    }
}

#[test]
fn help_comes_from_the_tables_or_the_declaration() {
    let cases = [
        ("species s { diff|use 1 }", "diffuse D", "A Brownian move"),
        ("substrate s { diffuse| 1 }", "diffuse D", "Physical diffusion"),
        ("species s { |count: count([1]) }", "count:", "Default: `0`"),
        ("species s { count: |count([1]) }", "count([list], [over:], [range:], [where:])", "How many items"),
        ("species s { steer trail, t|urn: 0", "turn:", "`turn:` takes an angle"),
        ("let a = re|ach", "param reach = 9 in 1..40", "How far it looks."),
        ("let a = grö|ße", "param größe = 2", "Beside."),
        ("let a = tw|ice(1, 2)", "fn twice(x, by) = 2 * x * by", ""),
        ("measure m = sum(lo|ad, over: ant)", "var load = 0", ""),
        ("let a = [|i for i in 0..2]", "for i in 0..2", ""),
        ("let a = st|ep", "step", "steps completed"),
    ];
    for (text, usage, help) in cases {
        let (text, cursor) = marked(text);
        let (_, term) = Document::new(&text).help(cursor).unwrap();
        assert_eq!(term.usage, usage);
        assert!(format!("{}{}", term.help, term.comment).contains(help), "{term:?}");
    }
}

#[test]
fn a_name_leads_to_the_declaration_that_it_means() {
    // `@` marks where it is declared.
    let cases = [
        "let a = |b\nlet @b = 1",
        "species s { let reach = 1; let @reach = reach; let reach = |reach }",
        "let @k = 1\nspecies s { if a { let k = 2 }; forward |k; let k = 3 }",
        "species s { |load += 1; var @load = 0 }",
        "species s { var @load = 0 }\nrender { draw s, radius: |load }",
        "species s { var @age = 0 }\nreact s -> nothing { first.|age = 1 }",
        "species s { var @age = 0 }\nspecies t { var age = 0; become s, |age: age }",
        "fn f(@reach) = |reach",
        "fn @sin(a) = a\nlet sin = |sin(1)",
        "let m = [[|i for j in 0..2] for @i in 0..2]",
    ];
    for case in cases {
        let (text, cursor) = marked(&case.replace('@', ""));
        let declared = AROUND.len() + case.replace('|', "").find('@').unwrap();
        let document = Document::new(&text);
        assert_eq!(document.definition(cursor).map(|it| it.start), Some(declared), "{case}");
        let uses: Vec<usize> = document.uses(declared).iter().map(|it| it.start).collect();
        assert_eq!(uses, [cursor.min(declared), cursor.max(declared)], "{case}");
    }
}

#[test]
fn the_signature_follows_the_cursor() {
    let cases = [
        ("species s { steer |", "field"),
        ("species s { steer trail, |", "distance:"),
        ("species s { steer trail, turn: [1, |2][0]", "turn:"),
        ("species s { steer trail, turn: clamp(1, (1, 2).x, |", "hi"),
        ("species s { forward twice(1, |)", "by"),
        ("let a = max(1, 2, 3|", "..."),
    ];
    for (text, active) in cases {
        let (text, cursor) = marked(text);
        let signature = Document::signature(&text, cursor).unwrap();
        assert_eq!(&signature.term.usage[signature.parameters[signature.active.unwrap()].clone()], active);
    }
}

#[test]
fn colours_are_found_and_spelt() {
    let text = "param gold = 1 // #fff\nlet a = [#f80, #00000080, #12, red, gold, a.red, rgb(0, 1, .5), hsl(240deg, 1, 0.5, 0), rgb(a, 0, 0)]";
    let bytes = |color: [f32; 4]| color.map(|channel| (channel * 255.0).round() as u8);
    let found: Vec<_> = Document::new(text).colors().into_iter().map(|(at, color)| (&text[at], bytes(color))).collect();
    let expected = [
        ("#f80", [255, 136, 0, 255]),
        ("#00000080", [0, 0, 0, 128]),
        ("red", [255, 0, 0, 255]),
        ("rgb(0, 1, .5)", [0, 255, 128, 255]),
        ("hsl(240deg, 1, 0.5, 0)", [0, 0, 255, 0]),
    ];
    assert_eq!(found, expected);

    // Each spelling is the same colour to the compiler.
    for color in [[1.0, 0.4, 0.0, 1.0], [0.2, 0.2, 0.2, 0.6], [0.0, 0.8, 0.6, 0.0]] {
        for spelling in color_spellings(color, "") {
            let parts = ["r", "g", "b", "a"];
            let measures = parts.map(|part| format!("measure {part} = ({spelling}).{part}\n"));
            let state = run_on_cpu(&measures.concat(), 0);
            assert_all_near(&parts.map(|part| state.get(part)), &color.map(f64::from), 0.002);
        }
    }
    assert_eq!(color_spellings([1.0, 0.0, 0.0, 1.0], "hsl(0, 0, 0)")[0], "hsl(0deg, 1, 0.5)");
}

/// The checker accepts these texts, so it is the judge of whether each word has a meaning.
#[test]
fn every_word_of_a_sound_scenario_is_known_and_offered() {
    let path = in_repository("scenarios/any.rd");
    let mut words = 0;
    for (text, seed) in corpus().iter().zip(0..).filter(|(text, _)| check(&path, text).is_empty()) {
        let (document, mut dice, mut bare) = (Document::new(text), Dice(seed), text.clone().into_bytes());
        for (range, kind) in document.highlights() {
            bare[range.clone()].fill(b' ');
            let is_used =
                document.help(range.start).is_some() && document.definition(range.start) != Some(range.clone());
            if is_used && dice.below(12) == 0 {
                let (typed, offered) = Document::completions(text, range.end);
                assert_eq!(typed, range);
                assert!(
                    offered.iter().any(|it| (&*it.name, it.kind) == (&text[typed.clone()], kind)),
                    "{}|",
                    &text[..range.end]
                );
                words += 1;
            }
        }
        let bare = String::from_utf8(bare).unwrap();
        let unknown: Vec<&str> = bare.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        assert!(unknown.is_empty(), "{unknown:?} in\n{text}");
    }
    assert!(words > 300, "only {words} words were tried");
}

#[test]
fn no_damage_breaks_any_question() {
    let texts = corpus();
    let debris = [
        "(", ")", "[", "]", "{", "}", ",", ":", ".", "#", "\"", ";", "\r", "\n", "é", "🐜", "\u{feff}", " for ", "fn ",
        "let ", "/*", "species ",
    ];
    for seed in seeds(400) {
        let mut dice = Dice(seed);
        let mut text: String =
            texts[dice.below(texts.len())].chars().skip(dice.below(60)).take(dice.below(500)).collect();
        for _ in 0..dice.below(8) {
            let [from, to] = [0, dice.below(9)].map({
                let at = dice.below(text.len() + 1);
                let text = &text;
                move |length| text.floor_char_boundary(at + length)
            });
            text.replace_range(from..to, dice.pick(&debris));
        }
        let (document, lines) = (Document::new(&text), Lines::new(&text));
        let highlights = document.highlights();
        assert!(highlights.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start), "{text}");
        for range in highlights.into_iter().map(|it| it.0).chain(document.colors().into_iter().map(|it| it.0)) {
            let (line, column) = lines.position(range.start);
            assert_eq!(lines.offset(line, column), range.start);
            assert!(text.get(range).is_some_and(|it| !it.is_empty()), "{text}");
        }
        for symbol in document.symbols() {
            assert!(symbol.range.start <= symbol.focus.start && symbol.focus.end <= symbol.range.end, "{text}");
            assert!(!symbol.name.is_empty(), "{text}");
        }
        for cursor in [text.len() + 1, dice.below(text.len() + 1), dice.below(text.len() + 1)] {
            assert!(text.get(Document::completions(&text, cursor).0).is_some());
            assert_eq!(document.definition(cursor).is_some(), !document.uses(cursor).is_empty(), "{text}");
            let signature = Document::signature(&text, cursor);
            assert!(signature.is_none_or(|it| it.parameters.iter().all(|at| it.term.usage.get(at.clone()).is_some())));
            assert!(document.help(cursor).is_none_or(|(at, term)| text[at] == term.name));
        }
        assert!(!format(&text).is_err_and(|error| error.to_string().contains("cannot format")), "{text}");
    }
}
