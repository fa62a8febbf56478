//! What operators and functions give, both when folded as constants and when worked out in a run.

use crate::harness::*;

/// In each, `one` is 1.
const CASES: &[(&str, f64)] = &[
    ("2 + 3 * 4 - one / 2", 13.5),
    ("-(2 * one) ^ 2", -4.0),
    ("2 ^ 3 ^ (2 * one)", 512.0),
    ("2 ^ -one", 0.5),
    ("-7 * one % 3", 2.0),
    ("7 * one % -3", -2.0),
    ("5.5 * one % 2", 1.5),
    ("floor(-1.5 * one) + 10 * ceil(-1.5 * one) + 100 * round(-1.5 * one)", -212.0),
    ("fract(-1.25 * one)", 0.75),
    ("sign(-3 * one) + 10 * sign(one - 1) + abs(-100 * one)", 99.0),
    ("clamp(5 * one, 0, 2) + min(3, one, 2) + max([4, 8 * one])", 11.0),
    ("sqrt(9 * one) + log(exp(2 * one))", 5.0),
    ("sin(30deg * one) + cos(pi * one) + tan(45deg * one)", 0.5),
    ("tanh(0.5 * one)", 0.462_117_157),
    ("pi * one * 1rad / 1deg", 180.0),
    ("mix(10, 20, 1.5 * one)", 25.0),
    ("mix([0, 10, 40], 0.75 * one) + mix([1, 2], 9 * one)", 27.0),
    ("smoothstep(2, 6, 3 * one)", 0.15625),
    ("smoothstep(6, 2, one) + smoothstep(1, 1, one)", 2.0),
    ("keyframes(3 * one, [0, 2, 6], [5, 10, 30])", 15.0),
    ("keyframes(-one, [0, 2], [5, 10]) + keyframes(9 * one, [0, 2], [5, 10])", 15.0),
    ("length((3, 4) * one)", 5.0),
    ("distance((one, 1), (98, 57))", 5.0),
    ("dot(normalize((3, 4) * one), (10, 100))", 86.0),
    ("length(normalize((one - 1, 0))) + angle((one - 1, 0)) / 1deg", 0.0),
    ("angle((-one, -1)) / 1deg", -135.0),
    ("rotate((2, one), 90deg).x + 10 * direction(90deg * one).y", 9.0),
    ("(size - center * one).y", 30.0),
    ("dot([1, 2, 3], [4, 5, 6 * one]) + sum([one, 2]) + mean([one, 5])", 38.0),
    ("[[1, 2], [3, 4]][one, 0] + 10 * [[1, 2], [3, 4]][0][one]", 23.0),
    ("[i * i for i in 2..8][3.9 * one] + count([i for i in 0..5])", 30.0),
    ("if one > 2 or not one == 1 and true then 1 else 2", 2.0),
    ("if one == 1 then 3 else [1, 2][5 * one] / 0", 3.0),
    ("(#ff880080 * one).g + #ff880080.a", 264.0 / 255.0),
    ("hsl(120deg * one, 1, 0.25).g + hsl(-330deg * one, 1, 0.5).g", 1.0),
    ("mix(black, rebeccapurple, 0.5 * one).b", 0.3),
    ("palette([red, lime, blue], 0.75 * one).b", 0.5),
    ("palette(viridis, one - 1).r", 68.0 / 255.0),
];

#[test]
fn expressions_have_their_values() {
    let constants: String = CASES.iter().enumerate().map(|(i, it)| format!("measure m{i} = {}\n", it.0)).collect();
    let rules: String = CASES.iter().enumerate().map(|(i, it)| format!("var v{i} = 0; v{i} = {}\n", it.0)).collect();
    let world = "world { size: 100x60 }";
    let folded = run_on_cpu(&format!("{world}\nlet one = 1\n{constants}"), 0);
    let worked = run(&format!("{world}\nspecies p {{\ncount: 1; var one = 1\n{rules}}}"), 1);
    for (i, (text, right)) in CASES.iter().enumerate() {
        for got in [folded.get(&format!("m{i}")), worked.column("p", &format!("v{i}"))[0]] {
            assert!((got - right).abs() <= 3e-7 * right.abs().max(1.0), "{text} is {got}, not {right}");
        }
    }
}

#[test]
fn names_hide_built_ins_and_have_namespaces_of_their_own() {
    let text = "
        param count = 3; param length = 4; param pi = 3; param red = 2; param größe = 5
        species dot { count: count }
        measure 和 = length((count, length)) + pi + red + größe + count(over: dot)";
    assert_eq!(run_on_cpu(text, 0).get("和"), 18.0);
}

#[test]
fn assignments_reach_components_and_items_and_branches_are_chosen_once() {
    let text = "
        species p {
          count: 3
          var n = index; var v = (1, 2); var list = [0, 0, 0]; var path = 0
          v.y *= 10; v /= 2
          list[n] += 5
          let next = n + 1
          if n == 0 { n = 1; path += 1 } else if n == 1 { next = 50; path += 10 } else { path += 100 }
          path += 1000 * next
        }";
    let state = run(text, 1);
    let columns = ["path", "list[0]", "list[1]", "list[2]", "v.x", "v.y"].map(|name| state.column("p", name));
    let mut rows = [0, 1, 2].map(|i| columns.map(|column| column[i]));
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert_eq!(rows[0], [1001.0, 5.0, 0.0, 0.0, 0.5, 10.0]);
    assert_eq!(rows[1], [3100.0, 0.0, 0.0, 5.0, 0.5, 10.0]);
    assert_eq!(rows[2], [50010.0, 0.0, 5.0, 0.0, 0.5, 10.0]);
}

#[test]
fn a_setting_reaches_everything_that_depends_on_its_param() {
    let text = "
        param n = 2; param twice = 2 * n; param turn = 10deg
        species p[n] { count: twice }
        measure turned = turn";
    let scenario = morphogen::Scenario::parse(text, &set(&["n=9", "n = 1 + 2", "turn=0"])).unwrap();
    let statistics = agreed(&scenario, 0, &[oracle()]).statistics;
    assert_eq!(
        statistics.columns().collect::<Vec<_>>(),
        [("p[0]", 6.0), ("p[1]", 6.0), ("p[2]", 6.0), ("turned", 0.0)]
    );
}
