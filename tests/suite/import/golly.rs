//! Golly's patterns, against their known histories and a plain automaton.

use super::*;

#[test]
fn known_patterns_have_their_known_populations() {
    let population = |text: &str, steps, board| after(&imported("p.rle", text), steps, &[board]).get("population");
    // The R-pentomino's gliders miss everything on this torus.
    assert_eq!(population("x = 3, y = 3, rule = B3/S23:T300,130\nb2o$2o$bo!", 1103, "board=300x130"), 116.0);
    // Diehard vanishes at generation 130, and HighLife's replicator of 12 cells is two of itself after 12.
    assert_eq!(
        [129, 130].map(|steps| population("x = 8, y = 3\n6bo$2o$bo3b3o!", steps, "board=64x64") > 0.0),
        [true, false]
    );
    assert_eq!(population("x = 5, y = 5, rule = B36/S23\n2b3o$bo2bo$o3bo$o2bo$3o!", 12, "board=64x64"), 24.0);
}

#[test]
fn every_kind_of_rule_runs_as_a_plain_automaton_does() {
    const SIZE: [i32; 2] = [12, 9];
    for (rule, born, survives, states) in [
        ("B3678/S34678:T12,9", "3678", "34678", 2),
        ("b36s23:p12,9", "36", "23", 2),
        ("125/36:T12,9", "36", "125", 2),
        ("S23/B3:P12,9", "3", "23", 2),
        ("B2/S:T12,9", "2", "", 2),
        ("B017/S1:T12,9", "017", "1", 2),
        ("B13/S012V:P12,9", "13", "012", 2),
        ("B2/S34H:P12,9", "2", "34", 2),
        ("345/2/4:T12,9", "2", "345", 4),
        ("B2/S13/C5V:T12,9", "2", "13", 5),
    ] {
        // A soup of 7x5 whose top left cell lies 5 left of the middle, and 3 above it.
        let (mut dice, mut cells, mut runs) = (Dice(9), vec![0; 12 * 9], String::new());
        for at in 0..7 * 5 {
            let state = dice.below(states);
            cells[(at / 7 + 1) * 12 + at % 7 + 1] = state;
            runs.push(if states == 2 { ['b', 'o'][state] } else { ['.', 'A', 'B', 'C', 'D'][state] });
            runs.extend((at % 7 == 6).then_some('$'));
        }
        let imported = imported("p.rle", format!("#CXRLE Pos=-5,-3\r\nx = 7, y = 5, rule = {rule}\r\n{runs}!"));
        let counts = |(x, y): &(i32, i32)| match rule.split(':').next().unwrap().chars().last() {
            Some('V') => x * y == 0,
            Some('H') => x * y != -1,
            _ => true,
        };
        let offsets: Vec<_> =
            (0..9).map(|at| (at % 3 - 1, at / 3 - 1)).filter(|it| *it != (0, 0)).filter(counts).collect();
        for _ in 0..5 {
            let lives = |x: i32, y: i32| {
                let is_within = rule.contains(":T") || (0..SIZE[0]).contains(&x) && (0..SIZE[1]).contains(&y);
                is_within && cells[(y.rem_euclid(SIZE[1]) * SIZE[0] + x.rem_euclid(SIZE[0])) as usize] == 1
            };
            let next = |(&state, at): (&usize, i32)| {
                let n = offsets.iter().filter(|(x, y)| lives(at % SIZE[0] + x, at / SIZE[0] + y)).count().to_string();
                match state {
                    0 => usize::from(born.contains(&n)),
                    1 if survives.contains(&n) => 1,
                    _ => (state + 1) % states,
                }
            };
            cells = cells.iter().zip(0..).map(next).collect();
        }
        assert!(cells.iter().any(|&it| it != cells[0]), "{rule} leaves nothing to compare");
        assert_eq!(
            after(&imported, 5, &[]).cells("state"),
            cells.iter().map(|&it| it as f64).collect::<Vec<_>>(),
            "{rule}"
        );
    }
}

#[test]
fn what_no_scenario_matches_is_refused() {
    for (header, words) in [
        ("rule = B2-a/S12", "p.rle:2:22: `B2-a/S12` is not a rule"),
        ("rule = WireWorld", "is not a rule"),
        ("rule = B39/S23", "is not a rule"),
        ("rule = B3/S23:K20*,20", "has a grid that no world matches"),
        ("rule = B3/S23:T20+1,20", "has a grid that no world matches"),
        ("rule = B3/S23:T2,2", "the pattern does not fit"),
        ("rules = B36/S23", "`rules` is not part of a header"),
    ] {
        assert_refused("p.rle", format!("#C A line\nx = 3, y = 1, {header}\n3o!"), words);
    }
    assert_refused("p.rle", "x = 3, y = 1\nABA!", "has 2 states, and a cell is in state 2");
    assert_refused("p.rle", "x = 3, y = 2\n3o$", "cut short");
    assert_refused("p.rle", "x = 90000, y = 1\no!", "too large for a grid");
    assert!(imported("p.rle", "#r 23/36\nx = 1, y = 1\no!").source.contains("let born = n == 3 or n == 6\n"));
}
