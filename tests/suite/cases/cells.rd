=== wall-needs-a-condition
wall position.x
//   ^^^^^^^^^^ error: the `region` of `wall` must be true or false, not a number
//   help: compare it with something, as in `position.x > 0`

=== wall-that-moves
wall position.x < step
//   ^^^^^^^^^^^^^^^^^ error: a wall is fixed, but this changes during the run
//   help: build it from `position`, images, numbers and `param`s

=== wall-of-itself
wall not walls
//       ^^^^^ error: `walls` depends on itself

=== no-walls-to-draw
render { draw walls }
//            ^^^^^ error: this scenario has no walls
//            help: declare them, as in `wall distance(position, center) < 40`

=== cells-must-divide-a-walled-world
world { size: 10x10; cell: 3 }
//                         ^ error: cells 3 wide do not divide a world of 10x10
wall position.x < 3

=== start-region-is-all-wall
wall distance(position, center) < 50
species ant { count: 2000; position: in_disc(center, 20) }
//                                   ^^^^^^^^^^^^^^^^^^^ stop: at the start, `ant` starts in a region that is all wall

=== more-exclusive-than-cells
world { size: 10x10 }
species ant { count: 60; exclusive: true }
species bee { count: 60; exclusive: true }
//                   ^^ error: this makes 120 exclusive particles, and the world has 100 cells
//                   help: each needs a cell of its own: start fewer, or give the world a smaller `cell:`

=== more-exclusive-than-free-cells
world { size: 10x10 }
wall position.x < 5
species ant { count: 51; exclusive: true }
//                   ^^ stop: at the start, there are too few free cells where `ant` starts

=== exclusive-on-one-point
species ant { count: 2; position: center; exclusive: true }
//                                ^^^^^^ stop: at the start, there are too few free cells where `ant` starts

=== exclusive-is-a-constant
species ant { exclusive: 1 }
//                       ^ error: `exclusive` must be true or false, not a number
//                       help: compare it with something, as in `1 > 0`
species bee { exclusive: step > 3 }
//                       ^^^^^^^^ error: `exclusive` must be a constant, but this changes during the run
//                       help: build it from numbers and `param`s; `let` names a value that changes

=== reaction-moves-an-exclusive
species ant { exclusive: true }
react ant -> ant, chance: 0.1 { position = center }
//                              ^^^^^^^^^^^^^^^^^ error: the body of a reaction cannot move an exclusive particle
//                              help: set a variable here, and move by that in the rules of the species

=== take-mistakes
substrate food[2] { }
substrate wind { start: (0, 0) }
substrate grass { grass += take(grass, 1) }
//                         ^^^^^^^^^^^^^^ error: only the rules of a species can `take`, from the particle's own cell
//                         help: write `let got = take(food, 1)` there, and keep that in a variable if need be
species ant {
  take food, 1
//     ^^^^ error: `take` eats from one member of a family
//     help: pick one, as in `food[kind]`
  take wind, 1
//     ^^^^ error: what `take` eats must be a number, not a vector
//     help: `length(v)`, `v.x` and `v.y` give numbers from a vector
  take gras, 1
//     ^^^^ error: no substrate is named `gras`
//     help: did you mean `grass`?
  take grass, -1
//            ^^ error: the `amount` of `take` must be zero or more, not -1
  forward sense(take(grass, 1), 1, 0)
//              ^^^^^^^^^^^^^^ error: only the rules of a species can `take`, from the particle's own cell
//              help: write `let got = take(food, 1)` there, and keep that in a variable if need be
}

=== advect-mistakes
substrate dye { advect 1 }
//                     ^ error: the `by` of `advect` must be a vector, not a number
//                     help: give both components, as in `(1, 1)`

=== advect-not-finite
world { size: 8x8 }
substrate dye { advect (1 / (2 - step), 0) }
//                     ^^^^^^^^^^^^^^^^^^^ stop: at step 2, `(1 / (2 - step), 0)` gives a value that is not finite

=== distance-mistakes
substrate trail { }
species seed { }
render {
  draw distance_to(trail)
//                 ^^^^^ error: the region of `distance_to` must be true or false, not a number
//                 help: compare it with something, as in `trail > 0`
  draw distance_to(seed)
//                 ^^^^ error: a region is a condition on cells, not a species
//                 help: write `distance_to(count(over: seed) > 0)`
}

=== distance-map-too-large
world { size: 20000x10 }
render { draw distance_to(position.x < 3) }
//            ^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: a distance map can be at most 16384 cells a side
//            help: a larger `cell:` makes fewer
