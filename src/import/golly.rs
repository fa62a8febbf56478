//! A Golly pattern, with its rule and its grid.

use super::foreign::{Foreign, Word};
use super::script::{self, Script, number};
use crate::Error;
use crate::diagnostic::Problem;
use crate::input::{Pattern, centred};

/// The empty cells on each side of a pattern whose plane has no end.
const MARGIN: f64 = 512.0;
const MOST_STATES: u32 = 256;

/// A rule by which a cell heeds only how many of its neighbours live.
struct Rule {
    born: Vec<u32>,
    survives: Vec<u32>,
    /// More than two if a cell takes some generations to die.
    states: u32,
    /// Counts the neighbours for which a field holds, with `{}` for the field.
    neighbours: &'static str,
    grid: Option<Grid>,
}

#[derive(Clone, Copy)]
struct Grid {
    size: [u32; 2],
    wraps: bool,
}

impl Rule {
    fn read(word: &Word) -> Result<Self, Problem> {
        let text = word.text.to_lowercase().replace(char::is_whitespace, "");
        let (rule, grid) = text.split_once(':').map_or((&*text, None), |(rule, grid)| (rule, Some(grid)));
        let mut rule = Self::totalistic(rule).ok_or_else(|| {
            let help = "it takes births and survivals by count, as in `B36/S23`, `23/36`, `B2/S/C3` or `B2/S34H`";
            word.error("is not a rule that `import` knows").help(help)
        })?;
        let help = "it takes a torus or a plane with two sides above zero, as in `:T100,80` or `:P100,80`";
        let grid =
            grid.map(|grid| Grid::read(grid).ok_or_else(|| word.error("has a grid that no world matches").help(help)));
        rule.grid = grid.transpose()?;
        if rule.born.contains(&0) && rule.grid.is_some_and(|grid| !grid.wraps) {
            return Err(word
                .error("fills empty space, which Golly treats specially at an edge")
                .help("use a torus, `:T`"));
        }
        Ok(rule)
    }

    fn totalistic(text: &str) -> Option<Self> {
        let text = if text == "life" { "b3/s23" } else { text };
        let (neighbours, most) = match text.chars().last()? {
            'v' => ("laplacian({}) + 4 * {}", 4),
            'h' => ("around({}) - sample({}, position + (1, -1)) - sample({}, position + (-1, 1))", 6),
            _ => ("around({})", 8),
        };
        let text = if most < 8 { &text[..text.len() - 1] } else { text };
        let text = text.replace('_', "/").replace('b', "/b").replace('s', "/s").replace(['c', 'g'], "/c");
        let is_lettered = text.contains(['b', 's']);
        let parts: Vec<&str> = text.split('/').filter(|part| !is_lettered || !part.is_empty()).collect();
        let mut slots = [None; 3];
        for (at, part) in parts.iter().enumerate() {
            // With no letters, survivals come first.
            let lettered = ['s', 'b', 'c'].iter().position(|&letter| part.starts_with(letter));
            let slot = lettered.or((!is_lettered || at == 2).then_some(at))?;
            if slots.get_mut(slot)?.replace(&part[usize::from(lettered.is_some())..]).is_some() {
                return None;
            }
        }
        let counts = |digits: &str| {
            let all_fit = digits.chars().all(|digit| digit.is_digit(most + 1));
            all_fit.then(|| (0..=most).filter(|count| digits.contains(&count.to_string())).collect())
        };
        let states = slots[2].map_or(Some(2), |it| it.parse().ok()).filter(|it| (2..=MOST_STATES).contains(it))?;
        Some(Self { survives: counts(slots[0]?)?, born: counts(slots[1]?)?, states, neighbours, grid: None })
    }
}

impl Grid {
    fn read(text: &str) -> Option<Self> {
        let sides = text.strip_prefix(['t', 'p'])?;
        let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
        let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
        Some(Self { size: [side(width)?, side(height)?], wraps: text.starts_with('t') })
    }
}

/// What the lines above the cells say.
#[derive(Default)]
struct Preamble {
    rule: Option<Word>,
    /// Of the top left cell, from the middle of the grid.
    corner: Option<[i64; 2]>,
}

impl Preamble {
    fn read(file: &Foreign, script: &mut Script) -> Result<Self, Problem> {
        let mut preamble = Self::default();
        for line in file.text.split('\n').map(str::trim).filter(|line| !line.is_empty()) {
            match line.split_at_checked(2) {
                Some(("#N" | "#O", text)) => script.title(text),
                Some(("#r", rule)) => preamble.rule = Some(file.word(rule.trim())),
                _ if line.starts_with("#CXRLE") => {
                    let corner = line.split_whitespace().find_map(|it| it.strip_prefix("Pos=")?.split_once(','));
                    preamble.corner =
                        corner.and_then(|(x, y)| Some([x.parse::<i32>().ok()?.into(), y.parse::<i32>().ok()?.into()]));
                }
                _ if line.starts_with('#') => {}
                _ => {
                    // The rule comes last, and may hold commas.
                    let mut rest = if line.contains('=') { line } else { "" };
                    while !rest.trim().is_empty() {
                        let (key, value) = rest.split_once('=').unwrap_or((rest, &rest[rest.len()..]));
                        rest = match key.trim().to_lowercase().as_str() {
                            "x" | "y" => value.split_once(',').map_or("", |it| it.1),
                            "rule" => return Ok(Self { rule: Some(file.word(value.trim())), ..preamble }),
                            _ => {
                                return Err(file
                                    .word(key.trim())
                                    .error("is not part of a header like `x = 3, y = 3, rule = B3/S23`"));
                            }
                        };
                    }
                    break;
                }
            }
        }
        Ok(preamble)
    }
}

/// Writes the scenario of a pattern. Its `bytes` go beside that as they are, with their credits.
pub fn import(file: &Foreign, bytes: Vec<u8>, script: &mut Script) -> Result<(), Error> {
    let refuse = |problem| file.refuse(vec![problem]);
    let preamble = Preamble::read(file, script).map_err(refuse)?;
    let written = preamble.rule.unwrap_or(Word { text: "B3/S23".into(), span: file.span(&file.text[..0]) });
    let rule = Rule::read(&written).map_err(refuse)?;
    let pattern = Pattern::parse(&file.text).map_err(|cause| file.fault(cause))?;
    if !file.text.lines().any(|line| !line.trim_start().starts_with('#') && line.contains('!')) {
        return Err(file.fault("its cells do not end with `!`, so it may have been cut short"));
    }
    if let Some(run) = pattern.runs.iter().find(|run| run.state >= rule.states) {
        return Err(refuse(
            written.error(format_args!("has {} states, and a cell is in state {}", rule.states, run.state)),
        ));
    }
    let mut start = "pattern(start)".to_owned();
    if let Some(Grid { size, .. }) = rule.grid {
        // On a bounded grid it matters where the pattern lies.
        let corner = |axis: usize| centred(pattern.size[axis].into(), size[axis]);
        let shift =
            [0, 1].map(|axis| preamble.corner.map_or(0, |it| it[axis] + i64::from(size[axis] / 2) - corner(axis)));
        let fits = |axis: usize| {
            (0..=i64::from(size[axis]) - i64::from(pattern.size[axis])).contains(&(corner(axis) + shift[axis]))
        };
        if !(fits(0) && fits(1)) {
            return Err(refuse(written.error("has a grid that the pattern does not fit within")));
        }
        if shift != [0, 0] {
            start = format!("sample({start}, position - ({}, {}))", shift[0], shift[1]);
        }
    }
    script.credit(&format!("a Golly pattern with the rule {}", written.text));
    let path = script.file("rle", bytes);
    script.setting("start", path, "");
    write(&rule, pattern.size.map(f64::from), &start, script);
    Ok(())
}

fn write(rule: &Rule, extent: [f64; 2], start: &str, script: &mut Script) {
    let roomy = extent.map(|side| ((side + 2.0 * MARGIN) / 16.0).ceil() * 16.0);
    let board = rule.grid.map_or(roomy, |grid| grid.size.map(f64::from));
    let remark = if rule.grid.is_some() { "" } else { "Golly's plane has no end, and this stands in for it" };
    script.setting("board", script::size(&board), remark);
    // Where empty space comes alive, only a torus is like the plane.
    let wraps = rule.grid.map_or(rule.born.contains(&0), |grid| grid.wraps);
    script.line(format_args!("world {{ size: board{} }}", if wraps { "" } else { "; edges: absorb" }));

    let lives = if rule.states == 2 { "state" } else { "lives(state)" };
    let mut rules = vec![format!("start: {start}"), format!("let n = {}", rule.neighbours.replace("{}", lives))];
    for (name, counts) in [("born", &rule.born), ("survives", &rule.survives)] {
        let tests = counts.iter().map(|count| format!("n == {count}")).reduce(|all, test| format!("{all} or {test}"));
        rules.push(format!("let {name} = {}", tests.unwrap_or("false".into())));
    }
    let otherwise = if rule.states == 2 { "0" } else { "if state == 0 then 0 else (state + 1) % states" };
    rules.push(format!("state = if (state == 0 and born) or (state == 1 and survives) then 1 else {otherwise}"));
    if rule.states > 2 {
        script.param("states", rule.states.into(), [2.0, 25.0], "A dying cell passes through those above 1");
        script.line("\nfn lives(cell) = if cell == 1 then 1 else 0");
    }
    script.block("substrate state", &rules);
    script.line("measure population = count(where: state == 1)");
    render(rule, extent, board, script);
}

fn render(rule: &Rule, extent: [f64; 2], board: [f64; 2], script: &mut Script) {
    let strobes = rule.born.contains(&0);
    let mut render = vec![script::picture(board), "frames: 200".into(), "every: 2".into()];
    if rule.grid.is_none() {
        let share = [0, 1].map(|axis| (extent[axis] * 1.2 + 24.0) / board[axis]);
        let closest = number((board[1] * share[0].max(share[1]).min(1.0)).round());
        if strobes {
            render.push(format!("zoom: size.y / mix({closest}, {closest} + 400, progress)"));
        } else {
            script.line("\n// The camera follows the pattern, and draws back as it spreads.");
            script.line("var focus = center, next: mix(focus, mean(position, where: state == 1, else: focus), 0.05)");
            script.line("let spread = 4 * mean(length(position - focus), where: state == 1)");
            script.line(format_args!("var shown = {closest}, next: clamp(mix(shown, spread, 0.05), shown, size.y)"));
            render.extend(["view: focus".into(), "zoom: size.y / shown".into()]);
        }
    }
    let level = if rule.states > 2 {
        "if state == 0 then 0 else 1 - (state - 1) / (states - 1)"
    } else if strobes {
        "state"
    } else {
        script.line("\n// Where life has been, for the picture alone.");
        script.line("substrate ash { decay 0.015; ash += 0.2 * state * (1 - ash) }");
        "max(state, 0.55 * ash)"
    };
    let palette = "[#05060f, #1b2a6b, #8a3a9c, #ff8a4c, #fff3c4]";
    script.block(
        "render",
        &[render, vec![format!("draw {level}, levels: 0..1, smooth: false,\n    palette: {palette}")]].concat(),
    );
}
