=== chance-above-one
species a { count: 9 }; species b { count: 9 }
react a -> b, chance: 1.5
//                    ^^^ error: a chance must be between 0 and 1, not 1.5
react a + b -> a, range: 1, chance: -0.1
//                                  ^^^^ error: a chance must be between 0 and 1, not -0.1

=== chance-leaves-its-range-in-a-run
species a { count: 9 }; species b { count: 9 }
react a -> a, chance: step / 4
//                    ^^^^^^^^ stop: at step 5, a chance must be between 0 and 1

=== chance-of-a-pair-leaves-its-range
species a { count: 9 }; species b { count: 9 }
react a + b -> a + b, range: all, chance: r
//                                        ^ stop: at step 0, a chance must be between 0 and 1

=== negative-rate
species a { count: 9 }; species b { count: 9 }
react a -> b, rate: -1
//                  ^^ error: a rate must be zero or more, not -1
react nothing -> b, rate: -2
//                        ^^ error: a rate must be zero or more, not -2

=== rate-turns-negative
species a { count: 9 }; species b { count: 9 }
react nothing -> b, rate: 2 - step
//                        ^^^^^^^^ stop: at step 3, a rate must be zero or more

=== rate-is-not-finite
species a { count: 9 }; species b { count: 9 }
react a -> b, rate: sqrt(-1 - step)
//                  ^^^^^^^^^^^^^^^ stop: at step 0, a rate must be zero or more

=== contact-without-range
species a { count: 9 }; species b { count: 9 }
react a + b -> a, chance: 0.5
//^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: a contact reaction needs a `range:`
//help: say how close the two must be, as in `range: 2`

=== range-without-contact
species a { count: 9 }; species b { count: 9 }
react a -> b, range: 2
//                   ^ error: only a reaction between two particles has a `range:`
//                   help: leave it out

=== negative-range
species a { count: 9 }; species b { count: 9 }
react a + b -> a, range: -2
//                       ^^ error: a range must be zero or more, not -2
force on: a, from: b, range: -1, pull: 1
//                           ^^ error: a range must be zero or more, not -1

=== range-turns-negative
species a { count: 9 }; species b { count: 9 }
force on: a, from: b, range: 2 - step, pull: 1
//                           ^^^^^^^^ stop: at step 3, a range must be zero or more

=== range-by-pair-without-limit
species a { count: 9; var girth = 1; girth += 1 }
react a + a -> a, range: first.girth + second.girth
//                       ^^^^^^^^^^^^^^^^^^^^^^^^^^ error: a range that differs from pair to pair needs an upper limit
//                       help: write `min(first.girth + second.girth, 10)`, with a limit that suits it

=== negative-range-in-a-matrix
species m[2] { count: 9 }
param reach = [[900, -2], [3, 4]]
force on: m, from: m, range: reach[kind, other.kind], pull: 1
//                           ^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 0, a range must be zero or more

=== chance-and-rate
species a { count: 9 }; species b { count: 9 }
react a -> b, chance: 0.1, rate: 1
//                               ^ error: a reaction takes a `chance:` or a `rate:`, not both
//                               help: `chance:` is per check, and `rate:` per unit of time

=== source-by-chance
species a { count: 9 }; species b { count: 9 }
react nothing -> a, chance: 0.1
//                          ^^^ error: a source takes a `rate:`
//                          help: give the mean number of events per unit of time, as in `rate: 5`

=== nothing-from-nothing
react nothing -> nothing, rate: 1
//^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: this reaction makes nothing from nothing

=== three-reactants
species a { count: 9 }; species b { count: 9 }
react a + a + b -> b, range: 1
//            ^ error: a reaction has at most two reactants
//            help: go through a complex: `a + b -> ab`, then `ab + c -> d`

=== unknown-species
species hare { }; substrate grass { }
react hair -> nothing
//    ^^^^ error: no species is named `hair`
react hare + grass -> hare, range: 1
//           ^^^^^ error: no species is named `grass`
//           help: it is a `substrate`, and only species react

=== every-zero
species a { count: 9 }; species b { count: 9 }
react a -> b, every: 0
//                   ^ error: `every` must be a whole number from 1 to 2000000000, not 0

=== once-without-catalyst
species a { count: 9 }; species b { count: 9 }
react a + b -> nothing, range: 1, once: true
//                                      ^^^^ error: `once:` limits a catalyst, and this reaction has none
//                                      help: a catalyst stands on both sides of a contact reaction

=== nothing-to-place
species a { count: 9 }; species b { count: 9 }
react a -> nothing, place: center
//                         ^^^^^^ error: this reaction makes nothing to place
//                         help: leave `place:` out

=== assigning-to-a-catalyst
species a { var e = 0 }; species b { }
react a + b -> a, range: 1 { first.e = 3 }
//                           ^^^^^^^^^^^ error: a catalyst can only have its variables added to or taken from
//                           help: it may serve several reactions at once, so write `+=` or `-=`

=== bare-variable-in-a-contact
species a { var e = 0 }; species b { }
react a + b -> a, range: 1, when: e > 0
//                                ^ error: nothing is named `e`
//                                help: say whose it is: `first.e` or `second.e`

=== second-in-a-unary-reaction
species a { var e = 0 }
react a -> nothing, when: second.e > 0
//                        ^^^^^^ error: nothing is named `second`
//                        help: a reaction with one reactant has no `second`, and where two are kept, what is new knows only `first`

=== unknown-variable-of-a-partner
species a { var energy = 0 }; species b { }
react a + b -> a, range: 1, when: first.enrgy > 0
//                                      ^^^^^ error: `a` has no variable `enrgy`
//                                      help: did you mean `energy`?

=== which-member
species m[2] { count: 9 }
species a { }
react a -> m
//         ^ error: this does not say which member of `m` to make
//         help: write `m[0]`, or `m[random(2)]`

=== member-outside-a-family
species m[2] { count: 9 }
react m[2] -> nothing
//      ^ error: the index 2 is out of range
//      help: there are 2 to choose from, numbered 0 to 1
force on: m[0], from: m[5], range: 1, pull: 1
//                      ^ error: the index 5 is out of range
//                      help: there are 2 to choose from, numbered 0 to 1

=== member-outside-a-family-in-a-run
species m[2] { count: 9; become m[kind + 1] }
//                                ^^^^^^^^ stop: at step 0, the index `kind + 1` is out of range

=== matrix-too-small
species m[3] { count: 9 }
param likes = [[1, 0], [0, 1]]
force on: m, from: m, range: 9, pull: likes[kind, other.kind]
//                                    ^^^^^ error: `likes` has 2 entries for `kind`, but the family has 3 members
//                                    help: give it a row and a column for each member

=== matrix-too-large
species m[2] { count: 9 }
param likes = random_matrix(3)
force on: m, from: m, range: 9, pull: likes[kind, other.kind]
//                                    ^^^^^ warning: `likes` has 3 entries for `kind`, but the family has 2 members
//                                    help: the rest are never read
//                                    ^^^^^ warning: `likes` has 3 entries for `other.kind`, but the family has 2 members
//                                    help: the rest are never read

=== matrix-ragged
species m[2] { count: 9 }
param likes = [[1, 0], [0]]
force on: m, from: m, range: 9, pull: likes[kind, other.kind]
//                                    ^^^^^ error: the rows of `likes` differ in length

=== force-without-range
species a { count: 9 }; species b { count: 9 }
force on: a, from: b, pull: 1
//^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: `force` needs its `range`
//help: write `force on:, from:, range:, pull:, [where:]`

=== pull-is-a-vector
species a { count: 9 }; species b { count: 9 }
force on: a, from: b, range: 3, pull: toward
//                                    ^^^^^^ error: `pull` must be a number, not a vector
//                                    help: `length(v)`, `v.x` and `v.y` give numbers from a vector

=== force-blows-up
species a { count: 9 }; species b { count: 9 }
force on: a, from: b, range: all, pull: 1 / (3 - step)
//                                      ^^^^^^^^^^^^^^ stop: at step 3, `1 / (3 - step)` gives a value that is not finite

=== force-overflows-a-velocity
species a { count: 9; position: center }; species b { count: 9; position: (9, 9) }
force on: a, from: b, range: all, pull: 3e38
//^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 0, `force on: a, from: b, range: all, pull: 3e38` gives a value that is not finite

=== core-outside-its-range
species a { count: 9 }; species b { count: 9 }
force on: a, from: b, range: 3, pull: tent(r / 3, 1, core: 1)
//                                                         ^ error: `core` must be above 0 and below 1

=== own-r-in-a-pair
species a { count: 9 }; species b { count: 9 }
param r = 3
force on: a, from: b, range: 3, pull: r
//                                    ^ error: `r` is ambiguous: a pair has its own `r` here
//                                    help: rename your own `r`

=== neighbours-without-range
species a { var n = 0; n = count(over: a) }
//                         ^^^^^^^^^^^^^^ error: for a particle, `count` over others needs a `range:`
//                         help: write `range: all` for every one of them, or read a `measure`

=== runaway
world { limit: 50 }; species a { count: 2 }
react nothing -> a, rate: 0.1
react a -> a + a
//^^^^^^^^^^^^^^ stop: at step 4, the population passed the limit of 50 particles

=== runaway-by-spawn
world { limit: 50 }
species a { count: 2; spawn a }
//                    ^^^^^^^ stop: at step 4, the population passed the limit of 50 particles

=== runaway-in-one-check
species a { count: 9 }; species b { count: 9 }
react a -> a + a, rate: 100
//^^^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 0, this makes too many particles in one check

=== runaway-source
world { limit: 1000 }; species a { }
react nothing -> a, rate: 3000
//^^^^^^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 0, the population passed the limit of 1000 particles

=== start-past-the-limit
world { limit: 5 }; species a { count: 6 }
//             ^ error: the scenario starts with 6 particles, which is past this limit

=== until-is-no-condition
world { until: 100 }
//             ^^^ error: the condition of `until` must be true or false, not a number
//             help: compare it with something, as in `100 > 0`

=== spawn-with-unknown-variable
species a { var energy = 1; spawn a, enrgy: 2 }
//                                          ^ error: `a` has no variable `enrgy`
//                                          help: did you mean `energy`?

=== die-outside-a-species
substrate s { die }
//            ^^^ error: a `substrate` block has no rule `die`
//            help: `die` belongs in a `species` block

=== missing-table
species a { from: 3 }
//                ^ error: `from` must be the path of a table
//                help: write `from: "particles.csv"`

=== table-and-count
species a { from: "a.csv"; count: 3 }
//                ^^^^^^^ error: cannot read a.csv: no such file or directory
//                                ^ error: a species takes `count:` or `from:`, not both
//                                help: the table has a row for each particle

=== substrate-in-a-source
substrate s { }; species a { }
react nothing -> a, rate: s
//                        ^ error: `s` needs a place, and there is none here
//                        help: a source has no reactant; use a measure, or `sample(s, point)` for a substrate

=== turning-a-catalyst
species a { }; species b { }
react a + b -> a, range: 1 { first.heading += 9deg }
//                           ^^^^^^^^^^^^^^^^^^^^^ error: a catalyst can only have its variables added to or taken from
//                           help: it may serve several reactions at once, so change its `velocity` or a variable

=== placing-by-a-pair-of-catalysts
species a { }; species b { }
react a + a -> a + a + b, range: 3, place: second.position
//                                         ^^^^^^^^^^^^^^^ error: where two catalysts may react any number of times, what they make sees only the first
//                                         help: add `once: true`, so that each has one partner in a step
react b + b -> b + b + a, range: 3, place: second.position, once: true
