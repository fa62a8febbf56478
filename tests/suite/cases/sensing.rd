=== files-that-cannot-be-read
substrate a { start: image("missing.png") }
//                         ^^^^^^^^^^^^^ error: cannot read missing.png: no such file or directory
substrate b { start: image_color("LICENSE-MIT") }
//                               ^^^^^^^^^^^^^ error: cannot read LICENSE-MIT: it is not a PNG or JPEG file
substrate c { start: pattern("scenarios/logo.png") }
//                           ^^^^^^^^^^^^^^^^^^^^ error: cannot read scenarios/logo.png: the file holds zero bytes, so it is binary, or UTF-16 with no byte order mark; save it as UTF-8
substrate d { start: pattern("LICENSE-MIT") }
//                           ^^^^^^^^^^^^^ error: cannot read LICENSE-MIT: line 1 has `i`, which is no state of a cell
species p { position: in_image("missing.png"); deposit a, 1, stamp: "gone.png" }
//                             ^^^^^^^^^^^^^ error: cannot read missing.png: no such file or directory
//                                                                  ^^^^^^^^^^ error: cannot read gone.png: no such file or directory

=== image-arguments
substrate a { start: image(3) }
//                         ^ error: this must be the path of a file, not a number
//                         help: write `image("logo.png")`
substrate b { start: image("scenarios/logo.png", fit: strech) }
//                                                    ^^^^^^ error: the `fit` of `image` must be `contain`, `stretch` or `cover`, not `strech`
//                                                    help: did you mean `stretch`?
param level = image("scenarios/logo.png")
//            ^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: `image(...)` needs a place, and there is none here
//            help: this value is worked out once, before the run
species p { forward level }

=== pattern-overhangs
world { size: 2x2 }
substrate s { start: pattern("scenarios/r-pentomino.rle") }
//                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: scenarios/r-pentomino.rle overhangs the world, which cuts off 2 of its live cells
//                           help: it is 3x3, and the world has 2x2 cells

=== noise-scale
substrate s { start: noise(position, scale: 0) }
//                                          ^ error: the `scale` of `noise` must be above zero

=== noise-scale-shrinks-to-nothing
measure m = noise(center, scale: 3 - step)
//                               ^^^^^^^^ stop: at step 3, the `scale` of `noise` must be above zero
species p { count: 1; forward m }

=== rings
substrate s { start: (0, 0) }
species p {
  snap s.x
//^^^^^^^^ error: `snap` needs `attract:`, `repel:` or both
//help: each is the distance to a ring of sensors, as in `attract: 12`
  snap s, attract: 3
//     ^ error: the field of `snap` must be a number, not a vector
//     help: `length(v)`, `v.x` and `v.y` give numbers from a vector
  snap s.x, repel: 3, sensors: 1
//                             ^ error: `sensors` must be a whole number from 2 to 64, not 1
  move uphill(s.x)
//     ^^^^^^^^^^^ error: `uphill` needs its `distance`
//     help: write `uphill(field, distance:, sensors: 8)`
  move uphill(3, distance: 2)
//            ^ error: `3` is the same at every sensor
//            help: a field reads a substrate or `position`; a `let` or an argument holds one value, so write the expression here
}

=== wide-sensors
substrate s { }
species p {
  var taste = 1
  steer s, distance: 3, spread: 9deg, turn: 9deg, width: 2.5
//                                                       ^^^ error: the `width` of a sensor must be a whole number from 1 to 255, not 2.5
  steer s, distance: 3, spread: 9deg, turn: 9deg, width: taste
//                                                       ^^^^^ error: the `width` of a sensor must be a constant, but this changes during the run
//                                                       help: build it from numbers and `param`s; `let` names a value that changes
  steer abs(s - taste), distance: 3, spread: 9deg, turn: 9deg, width: 11
//      ^^^^^^^^^^^^^^ error: each particle must read this field cell by cell, so `width` can be at most 9
//      help: a wider sensor needs a sum of fields of the cell, each times something of the particle's
}

=== wide-sensor-without-cells
species p { steer position.x, distance: 3, spread: 9deg, turn: 9deg, width: 3 }
//                                                                          ^ error: `width` counts cells, and there is no substrate

=== discs
substrate s { }
species p {
  var girth = 1
  deposit s, 1, radius: -1
//                      ^^ error: `radius` must be zero or more, not -1
  deposit s, 1, radius: 101
//                      ^^^ error: the radius of a deposit can be at most 100, not 101
//                      help: that is 100 cells; a `blur` spreads further, and for less
  deposit s, 1, radius: girth
//                      ^^^^^ error: a radius that changes needs an upper limit of at most 100
//                      help: write `radius: min(girth, 10)`, with a limit that suits it
  deposit s, 1, radius: 2, stamp: [[1]]
//                                ^^^^^ error: a deposit takes `radius:` or `stamp:`, not both
  deposit s, 1, radius: 100
  deposit s, 1, radius: 99
//^^^^^^^^^^^^^^^^^^^^^^^^ error: with this deposit, discs and stamps reach 62150 cells for each particle
//help: the limit is 60000
}

=== disc-turns-negative
world { size: 8x8 }
substrate s { }
species p { count: 1; deposit s, 1, radius: 3 - step }
//                                          ^^^^^^^^ stop: at step 4, `radius` must be zero or more

=== stamps
substrate s { }
species p {
  var own = 1
  deposit s, 1, stamp: [1, 2]
//                     ^^^^^^ error: a stamp must be a matrix or an image, not a list of 2
//                     help: write its rows, as in `[[-1, 0, 1]]`, or a path such as `"stamp.png"`
  deposit s, 1, stamp: [[1, 2], [3]]
//                     ^^^^^^^^^^^^^ error: the rows of this stamp differ in length
  deposit s, 1, stamp: [[red]]
//                     ^^^^^^^ error: each entry of a stamp must be a number, not a colour
  deposit s, 1, stamp: [[1 / 0]]
//                     ^^^^^^^^^ error: `[[1 / 0]]` gives a value that is not finite
//                     help: look for a division by zero, `sqrt` or `log` of a negative number, or growth without limit
  deposit s, 1, stamp: "scenarios/logo.png"
//                     ^^^^^^^^^^^^^^^^^^^^ error: a stamp can be at most 128x128, not 640x480
//                     help: each of its pixels or entries covers one cell
  deposit s, 1, stamp: [[step for x in 0..40] for y in 0..40]
//                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: a stamp that changes over time can have at most 289 entries, not 1600
//                     help: deposit several fixed stamps instead, each with an amount that changes
  deposit s, 1, stamp: [[own for x in 0..10] for y in 0..10]
//                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: a stamp that differs between particles can have at most 81 entries, not 100
//                     help: deposit several fixed stamps instead, each with an amount that changes
}

=== stamp-stops-being-finite
world { size: 8x8 }
substrate s { }
species p { count: 1; deposit s, 1, stamp: [[1, 1 / (step - 2)]] }
//                                         ^^^^^^^^^^^^^^^^^^^^^ stop: at step 2, `[[1, 1 / (step - 2)]]` gives a value that is not finite
