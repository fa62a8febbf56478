=== number-for-an-angle
species ant {
  heading: 90
//         ^^ error: `heading` must be an angle, not a number
//         help: write `90deg`, or `90rad`
  heading += 5
//^^^^^^^^^^^^ error: `+` cannot combine an angle with a number
//help: give an angle its unit, as in `45deg`; `a / 1deg` turns an angle into a number
  move direction(step)
//               ^^^^ error: the `a` of `direction` must be an angle, not a number
//               help: multiply it by `1deg` or `1rad`
}

=== zero-is-an-angle
species ant { count: 1; heading: 0; if heading > 0 { heading = 0 } }

=== angle-for-a-number
species ant { forward 45deg }
//                    ^^^^^ error: the `distance` of `forward` must be a number, not an angle
//                    help: divide it by `1deg` or `1rad`
measure m = sqrt(90deg)
//               ^^^^^ error: the argument of `sqrt` must be a number, not an angle
//               help: divide it by `1deg` or `1rad`

=== vectors-and-numbers
species ant { move 1; forward (1, 2) }
//                 ^ error: the `by` of `move` must be a vector, not a number
//                 help: give both components, as in `(1, 1)`
//                            ^^^^^^ error: the `distance` of `forward` must be a number, not a vector
//                            help: `length(v)`, `v.x` and `v.y` give numbers from a vector
measure a = (1, 2).z
//                 ^ error: a vector has no `.z`
//                 help: it has `x` and `y`
measure b = (1, 2, 3, 4)
//          ^^^^^^^^^^^^ error: a vector has 2 components in this world, not 4
//          help: a list takes square brackets: `[a, b, c, d]`
measure c = (1, 2) < (3, 4)
//          ^^^^^^^^^^^^^^^ error: `<` cannot combine a vector with a vector
//          help: `length(v)`, `v.x` and `v.y` give numbers from a vector

=== conditions
species ant { if 1 { forward 1 } }
//               ^ error: the condition of `if` must be true or false, not a number
//               help: compare it with something, as in `1 > 0`
measure a = true + 1
//          ^^^^^^^^ error: `+` cannot combine a condition with a number
//          help: `if c then 1 else 0` turns a condition into a number, and `x > 0` a number into a condition
measure b = if step > 1 then 1 else (1, 1)
//                                  ^^^^^^ error: the two sides of this `if` are not of one type

=== colours
species ant { color: "red" }
//                   ^^^^^ error: `color` must be a colour, not text
//                   help: write a colour without quotes, as in `#f80` or `orange`
measure m = red + (1, 2)
//          ^^^^^^^^^^^^ error: `+` cannot combine a colour with a vector
//          help: `length(v)`, `v.x` and `v.y` give numbers from a vector

=== lists
measure a = [1, 2][2]
//                 ^ error: the index 2 is out of range
//                 help: there are 2 to choose from, numbered 0 to 1
measure b = [1, 2] + [1, 2, 3]
//          ^^^^^^^^^^^^^^^^^^ error: `+` cannot combine a list of 2 with a list of 3
measure c = 5[0]
//            ^ error: a number cannot be indexed
measure d = [1, (1, 2)][step]
//          ^^^^^^^^^^^^^^^^^ error: these items are not all of one type
//          help: an index that changes during the run can only choose among like things
measure e = [i for i in 3]
//                      ^ error: `for` runs over a range or a list, not a number
//                      help: write `for i in 0..n`

=== variable-keeps-its-type
species ant {
  var energy = 1
  var list = [1, 2]
  energy = (1, 2)
//         ^^^^^^ error: `energy` must be a number, not a vector
//         help: `length(v)`, `v.x` and `v.y` give numbers from a vector
  list = [1, 2, 3]
//       ^^^^^^^^^ error: `list` holds a list of 2, which this does not match
}
var total = 0, next: true
//                   ^^^^ error: the `next:` of `total` must be a number, not a condition

=== not-a-family
substrate s { }
species ant { deposit s[0], 1 }
//                    ^ error: `s` is not a family, so it has no members
//                    help: a family is declared with its size, as in `name[3] { }`
measure m = count(over: ant[0])
//                      ^^^ error: `ant` is not a family, so it has no members
//                      help: a family is declared with its size, as in `name[3] { }`

=== not-a-constant
param p = step
//        ^^^^ error: param `p` must be a constant, but this changes during the run
//        help: build it from numbers and `param`s; `let` names a value that changes
species ant { count: step }
//                   ^^^^ error: `count` must be a constant, but this changes during the run
//                   help: build it from numbers and `param`s; `let` names a value that changes
substrate s { blur box: step }
//                      ^^^^ error: the width of a blur must be a constant, but this changes during the run
//                      help: build it from numbers and `param`s; `let` names a value that changes
measure m = p

=== measure-needed-too-early
substrate s { }
species ant { count: mean(s) }
//                        ^ error: this is measured during the run, but a constant or a starting value needs it

=== missing-arguments
substrate s { blur }
//            ^^^^ error: `blur` takes one kind of filter
//            help: write `blur box: 3` or `blur gaussian: 9`
species ant {
  forward
//^^^^^^^ error: `forward` needs its `distance`
//help: write `forward distance`
  steer s, distance: 9
//^^^^^^^^^^^^^^^^^^^^ error: `steer` needs its `spread` and `turn`
//help: write `steer field, distance:, spread:, turn:, width: 1`
}
measure m = clamp(1, 2)
//          ^^^^^^^^^^^ error: `clamp` needs its `hi`
//          help: write `clamp(x, lo, hi)`

=== surplus-arguments
substrate s { blur box: 3, box: 5 }
//                         ^^^ error: `box` is given twice
species ant {
  forward 1, 2
//           ^ error: `forward` has no place for this argument
//           help: write `forward distance`
  steer s, distnace: 9, spread: 30deg, turn: 30deg
//         ^^^^^^^^ error: `steer` has no `distnace:`
//         help: did you mean `distance`?
}

=== arguments-of-a-function
fn add(a, b) = a + b
measure few = add(1)
//            ^^^^^^ error: these arguments do not fit `add(a, b)`
measure named = add(1, c: 2)
//              ^^^^^^^^^^^^ error: these arguments do not fit `add(a, b)`

=== rule-with-parentheses
substrate s { }
species ant { deposit (s, 1) }
//            ^^^^^^^^^^^^^^ error: `deposit` needs its `amount`
//            help: a rule takes no parentheses: write `deposit substrate, amount, [radius:], [stamp:], [at:]`

=== sensor-of-a-single-value
substrate s { }
species ant {
  let here = s
  steer here, distance: 9, spread: 30deg, turn: 30deg
//      ^^^^ error: `here` is the same at every sensor
//      help: a field reads a substrate or `position`; a `let` or an argument holds one value, so write the expression here
}

=== summaries
species ant { }
measure a = count()
//          ^^^^^^^ error: `count` does not say what to count
//          help: write `count(over: species)`
measure b = mean(1, over: 5)
//                        ^ error: this must be a species, a list of them or `all`, not a number
measure c = mean(position.x)
//          ^^^^^^^^^^^^^^^^ error: `mean` has no cells to run over
//          help: name the particles with `over: species`

=== drawing
substrate s { }
species ant { }
render {
  draw s, palette: magam
//                 ^^^^^ error: nothing is named `magam`
//                 help: did you mean `magma`?
  draw s, palette: magma, color: red
//                               ^^^ error: a field takes `palette:` or `color:`, not both
  draw s, levels: 1..1
//                ^^^^ error: the two ends of `levels` must differ
  draw ant, gamma: 2
//                 ^ error: a species takes no `gamma:`
//                 help: colour each dot by a value with `color: palette(magma, value)`
  draw s, blend: screen
//               ^^^^^^ error: the `blend` of `draw` must be `add` or `over`, not `screen`
}
