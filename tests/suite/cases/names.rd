=== misspelt-substrate
substrate trail { }
species ant {
  steer trial, distance: 9, spread: 30deg, turn: 30deg
//      ^^^^^ error: nothing is named `trial`
//      help: did you mean `trail`, declared on line 1?
  deposit trale, 1
//        ^^^^^ error: no substrate is named `trale`
//        help: write `deposit substrate, amount`
}

=== misspelt-built-ins
measure a = centre
//          ^^^^^^ error: nothing is named `centre`
//          help: did you mean `center`?
measure b = sqroot(2) + lenght((1, 2))
//          ^^^^^^ error: no function is named `sqroot`
//          help: did you mean `sqrt`?
//                      ^^^^^^ error: no function is named `lenght`
//                      help: did you mean `length`?
measure c = pow(2, 3)
//          ^^^ error: no function is named `pow`
//          help: write `x ^ y`

=== misspelt-rule-and-property
species ant {
  cuont: 3
//^^^^^ error: a `species` block has no property `cuont`
//help: did you mean `count`?
  foward 1
//^^^^^^ error: a `species` block has no rule `foward`
//help: did you mean `forward`?
}

=== in-the-wrong-block
species ant {
  frames: 3
//^^^^^^ error: a `species` block has no property `frames`
//help: `frames:` belongs in a `render` block
  decay 0.1
//^^^^^ error: a `species` block has no rule `decay`
//help: `decay` belongs in a `substrate` block
  count 5
//^^^^^ error: a `species` block has no rule `count`
//help: a property takes a colon: `count: ...`
}
world { forward 1 }
//      ^^^^^^^^^ error: a `world` block holds only properties
//      help: write each as `name: value`, such as `size: 800x600`

=== defined-twice
param speed = 1
substrate speed { }
//        ^^^^^ error: `speed` is defined twice
species ant { count: 1; count: 2 }
//                      ^^^^^ error: `count` is defined twice
render { }
render { }
//^^^^ error: there are two `render` blocks
//help: merge them into one

=== reserved
param step = 1
//    ^^^^ error: `step` is built in and cannot be declared again
//    help: choose another name, such as `my_step`
species ant { var heading = 0deg }
//                ^^^^^^^ error: `heading` is built in and cannot be declared again
//                help: choose another name, such as `my_heading`
fn twice(size) = 2 * size
//       ^^^^ error: `size` is built in and cannot be declared again
//       help: choose another name, such as `my_size`

=== variable-of-another-species
species fox { var hunger = 0 }
species hare { forward hunger }
//                     ^^^^^^ error: nothing is named `hunger`
//                     help: it is a variable of species `fox`, and no such particle is in sight here

=== starting-value-from-below
species ant {
  var a = b
//        ^ error: nothing is named `b`
//        help: a starting value sees only what is above it in `ant`
  var b = position.x
//        ^^^^^^^^ error: this reads `position` before it is set
//        help: a starting value sees only what is above it: move `position:` up
  position: center
}

=== only-in-some-places
species ant { forward index }
//                    ^^^^^ error: `index` is known only in the starting values of a species
//                    help: keep it in a variable: `var number = index`
measure a = position
//          ^^^^^^^^ error: `position` needs a place, and there is none here
//          help: sum it up over the world, as in `mean(position)`
measure b = kind
//          ^^^^ error: `kind` needs a family, and there is none here
//          help: a family is declared with its size, as in `species name[3] { }`
substrate s { s = heading / 1deg }
//                ^^^^^^^ error: `heading` needs a particle, and there is none here
//                help: use it in the rules of a species

=== local-ends-with-its-branch
species ant {
  if step > 1 { let stride = 2 }
  forward stride
//        ^^^^^^ error: nothing is named `stride`
}

=== not-assignable
param speed = 1
substrate trail { }
substrate food { trail = 0 }
//               ^^^^^ error: `trail` cannot be changed here
//               help: a substrate is changed only by the rules in its own block
species ant {
  speed = 2
//^^^^^ error: `speed` cannot be changed here
//help: it is a `param`, which rules can only read
  trail += 1
//^^^^^ error: `trail` cannot be changed here
//help: a particle adds to it with `deposit trail, amount`
  step = 0
//^^^^ error: `step` cannot be changed here
//help: it is built in, and rules can only read it
}

=== cycle
let a = b + 1
let b = a
//      ^ error: `a` depends on itself
//      help: a value that builds on its last one is a `var name = start, next: value`
measure m = a

=== cycle-through-the-world
param side = size.x
world { size: (side, side) }
//            ^^^^^^^^^^^^ error: `size` depends on itself

=== cycle-of-starts
substrate a { start: b }
substrate b { start: a }
//                   ^ error: `a` depends on itself

=== recursion
fn even(n) = if n == 0 then true else odd(n - 1)
fn odd(n) = even(n - 1)
//          ^^^^ error: `even` calls itself
//          help: functions are written out in place, so they cannot be recursive
measure m = even(4)

=== unused-param
param speed = 1
//    ^^^^^ warning: param `speed` is never used

=== fault-in-what-nothing-uses
let spare = nothing_here
//          ^^^^^^^^^^^^ error: nothing is named `nothing_here`

=== one-fault-is-reported-once
param bad = oops
//          ^^^^ error: nothing is named `oops`
species ant { count: bad; forward bad * 2 }
measure m = bad

=== a-count-for-each-member
species ant[2] { count: [20, 10][kind] }
//                               ^^^^ error: this value is worked out once, so it cannot depend on `kind`
//                               help: for members of unequal numbers, list the particles in a `from:` table
