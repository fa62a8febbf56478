=== world-size
world { size: (0, 10) }
//            ^^^^^^^ error: `size` must be above zero, not 0

=== cell-must-divide
world { size: 100x100; cell: 3 }
//                           ^ error: cells 3 wide do not divide a world of 100x100
substrate s { }

=== too-many-cells
world { size: 100000x100000 }
//            ^^^^^^^^^^^^^ error: a world of 100000x100000 cells is too large for a grid
//            help: the limit is 65536 a side and 1073741824 in all; a larger `cell:` makes fewer
substrate s { }

=== world-properties
world {
  edges: bounse
//       ^^^^^^ error: `edges` must be `wrap`, `bounce` or `absorb`, not `bounse`
//       help: did you mean `bounce`?
  dt: -1
//    ^^ error: `dt` must be above zero, not -1
  seed: 1.5
//      ^^^ error: `seed` must be a whole number from 0 to 9007199254740992, not 1.5
}

=== counts
species a { count: -1 }
//                 ^^ error: `count` must be from 0 to 500000000, not -1
species b { count: 1e12 }
//                 ^^^^ error: `count` must be from 0 to 500000000, not 1000000000000

=== family-sizes
species a[0] { }
//        ^ error: the size of a family must be a whole number from 1 to 256, not 0
substrate b[1000] { }
//          ^^^^ error: the size of a family must be a whole number from 1 to 256, not 1000

=== shares
species ant {
  friction: 2
//          ^ error: `friction` must be between 0 and 1, not 2
  if chance(1.5) { forward 1 }
//          ^^^ error: a chance must be between 0 and 1, not 1.5
  diffuse -1
//        ^^ error: the `D` of `diffuse` must be zero or more, not -1
}
substrate s { decay -0.1 }
//                  ^^^^ error: the share that `decay` removes must be between 0 and 1, not -0.1

=== filters
substrate a { blur box: 0 }
//                      ^ error: the width of a blur must be a whole number from 1 to 1023, not 0
substrate b { blur gaussian: 5000 }
//                           ^^^^ error: the width of a blur must be a whole number from 1 to 1023, not 5000
substrate c { diffuse 1e6 }
//                    ^^^ error: this diffusion needs 8000000 sub-steps a step
//                    help: the limit is 2000; use a smaller `dt`, larger cells, or `blur gaussian:`
substrate d { diffuse abs(a) }
//                    ^^^^^^ error: a `D` that changes needs an upper limit, which sets the number of sub-steps
//                    help: write `diffuse min(abs(a), 1)`, with a limit that suits it
substrate e { clamp 1, 0 }
//            ^^^^^^^^^^ error: the limits of `clamp` are the wrong way round

=== range-of-a-param
param a = 1 in 5..2
//             ^^^^ error: the range of param `a` runs backwards
param b = 1 in 0deg..90deg
//             ^^^^^^^^^^^ error: param `b` is a number, but its range starts at an angle
measure m = [a, b]

=== constant-that-is-not-finite
param p = 1 / 0
//        ^^^^^ error: `1 / 0` gives a value that is not finite
//        help: look for a division by zero, `sqrt` or `log` of a negative number, or growth without limit
species ant { forward sqrt(-1) }
measure m = p
substrate s { start: log(0) }
//                   ^^^^^^ error: `log(0)` gives a value that is not finite
//                   help: look for a division by zero, `sqrt` or `log` of a negative number, or growth without limit

=== long-list
measure m = [i for i in 0..1e9]
//                      ^^^^^^ error: this list holds more than 100000 values

=== render-properties
render {
  frames: 0
//        ^ error: `frames` must be a whole number from 1 to 2000000000, not 0
  every: 0.5
//       ^^^ error: `every` must be a whole number from 1 to 2000000000, not 0.5
  fps: 0
//     ^ error: `fps` must be from 0.01 to 1000
  size: 100000x10
//      ^^^^^^^^^ error: a side of the picture must be a whole number from 1 to 16384, not 100000
}

=== effects-out-of-range
render { zoom: 0; view: 3; loop: -1; glow -2; afterglow 1.5 }
//             ^ error: `zoom` must be from 0.001 to 1000
//                      ^ error: `view` must be a vector, not a number
//                      help: give both components, as in `(3, 3)`
//                               ^^ error: `loop` must be a whole number from 0 to 2000000000, not -1
//                                        ^^ error: the `radius` of `glow` must be zero or more, not -2
//                                                      ^^^ error: the share that `afterglow` keeps must be between 0 and 1, not 1.5

=== glow-without-a-limit
substrate t { }
render { draw t, tail: (1, 0); glow max(t) }
//                     ^^^^^^ error: a field takes no `tail:`
//                     help: that shapes the dots of a species
//                                  ^^^^^^ error: the radius of a glow must be the same everywhere, with an upper limit
//                                  help: if it changes over time, write `min(radius, 20)` or the like
