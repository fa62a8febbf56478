=== headings-in-space
world { size: 20x20x20 }
species p {
  count: 5
  heading: 90deg
//         ^^^^^ error: a heading is two-dimensional, and this world has three dimensions
//         help: use `velocity`, or keep a direction in a variable: `var way = on_circle((0, 0, 0), 1)`
  forward 1
//^^^^^^^^^ error: `forward` needs a heading, which is two-dimensional, and this world has three dimensions
//help: keep a direction in `var way = on_circle((0, 0, 0), 1)`, and write `move distance * way`
  heading += 5deg
//^^^^^^^ error: a heading is two-dimensional, and this world has three dimensions
//help: use `velocity`, or keep a direction in a variable: `var way = on_circle((0, 0, 0), 1)`
  steer position.x, distance: 2, spread: 20deg, turn: 20deg
//^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: `steer` needs a heading, which is two-dimensional, and this world has three dimensions
//help: keep a direction in `var way = on_circle((0, 0, 0), 1)`, and write `move distance * way`
  spawn p, heading: 0
//^^^^^^^^^^^^^^^^^^^ error: a heading is two-dimensional, and this world has three dimensions
//help: use `velocity`, or keep a direction in a variable: `var way = on_circle((0, 0, 0), 1)`
  move (mean(other.heading, over: p, range: 3) / 1deg, 0, 0)
//                 ^^^^^^^ error: a heading is two-dimensional, and this world has three dimensions
//                 help: use `velocity`, or keep a direction in a variable: `var way = on_circle((0, 0, 0), 1)`
}

=== cells-in-space
world { size: 20x20x20 }
substrate trail { decay 0.1 }
//        ^^^^^ error: a substrate is two-dimensional, and this world has three dimensions
//        help: use a species that can `diffuse`, and sense it with `count(over: name, range: 5)`
wall position.x < 3
//^^^^^^^^^^^^^^^^^ error: a wall is two-dimensional, and this world has three dimensions
//help: write `edges: bounce` for a box, or a rule such as `if position.x > 50 { accelerate (-1, 0, 0) }`
species p { count: 5; exclusive: true; deposit trail, 1 }
//                               ^^^^ error: `exclusive` works on two-dimensional cells, and this world has three dimensions
//                               help: keep them apart with `force on: p, from: p, range: 1, pull: r - 1`

=== fields-in-space
world { size: 20x20x20 }
species p {
  count: 5
  var bend = laplacian(position.x)
//           ^^^^^^^^^^^^^^^^^^^^^ error: `laplacian` works on two-dimensional cells, and this world has three dimensions
//           help: use a species that can `diffuse`, and sense it with `count(over: name, range: 5)`
  move uphill(position.x, distance: 1)
//     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: `uphill` reads a flat ring of sensors, and this world has three dimensions
//     help: compare two points along each axis, as in `sample(field, position + (1, 0, 0))`
  move (distance_to(position.x < 2), 0, 0)
//      ^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: `distance_to` works on two-dimensional cells, and this world has three dimensions
//      help: use a species that can `diffuse`, and sense it with `count(over: name, range: 5)`
}
measure middle = mean(position)
//                    ^^^^^^^^ error: this reads `position` over a two-dimensional grid, and this world has three dimensions
//                    help: name the particles, as in `mean(position, over: name)`
render { draw noise(position) }
//                  ^^^^^^^^ error: this reads `position` over a two-dimensional grid, and this world has three dimensions
//                  help: draw particles, as in `draw name, color: palette(magma, position.z / size.z)`

=== a-flat-vector-in-space
param wind = (1, 0)
//           ^^^^^^ error: a vector has 3 components in this world, not 2
//           help: give it a z, as in `(1, 0, 0)`
world { size: 20x20x20 }
species p {
  count: 5
  position: 4x4
//          ^^^ error: a vector has 3 components in this world, not 2
//          help: give it a depth, as in `4x4x10`; a picture's size is written in `render` itself
  move wind
  accelerate (0, 0.1)
//           ^^^^^^^^ error: a vector has 3 components in this world, not 2
//           help: give it a z, as in `(0, 0.1, 0)`
  velocity = 0
//           ^ error: `velocity` must be a vector, not a number
//           help: give all three components, as in `(0, 0, 0)`
}

=== a-solid-vector-in-a-plane
species p { count: 5; move (1, 0, 0); move rotate((1, 0), 5deg, about: (0, 1)) }
//                         ^^^^^^^^^ error: a vector has 2 components in this world, not 3
//                         help: a world with `size: 200x200x200` has three; for a colour write `rgb(r, g, b)`
//                                                                     ^^^^^^ error: a two-dimensional world has only one way to turn
//                                                                     help: leave out `about:`

=== a-size-of-mixed-vectors
param base = 30x20
//           ^^^^^ error: a vector has 3 components in this world, not 2
//           help: give it a depth, as in `30x20x10`; a picture's size is written in `render` itself
world { size: (base.x, base.y, 10) }

=== a-size-of-four-axes
world { size: 2x2x2x2 }
//            ^^^^^^^ error: a vector has 3 components in this world, not 4
//            help: a list takes square brackets: `[a, b, c, d]`

=== a-picture-with-a-depth
world { size: 20x20x20 }
render { size: size }
//             ^^^^ error: the `size` of a picture has a width and a height only
//             help: write it in pixels, as in `size: 800x600`

=== names-for-solids
world { size: 20x20x20 }
species p { count: 5; position: in_ball(center, 3); velocity: on_sphere(center, 3) }
//                              ^^^^^^^ error: no function is named `in_ball`
//                              help: `in_disc` gives a point in a ball if the world has a depth
//                                                            ^^^^^^^^^ error: no function is named `on_sphere`
//                                                            help: `on_circle` gives a point on a sphere if the world has a depth

=== space-needs-no-more-than-a-depth
param side = 20
world { size: 2 * (side, side, side); cell: 3 }
species p { count: 5; move (sample(noise(position), position + (0, 0, 1)), 0, 0) }
render { size: 40x30; frames: 2 }

=== a-camera-in-a-plane
render { camera yaw: 10deg }
//       ^^^^^^^^^^^^^^^^^ error: a `camera` needs a world with three dimensions
//       help: give `size:` a depth, or move about a plane with `view:` and `zoom:`

=== faults-of-a-camera
world { size: 20x20x20 }
species p { count: 5 }
render {
  camera yaw: 30
//            ^^ error: the `yaw` of `camera` must be an angle, not a number
//            help: write `30deg`, or `30rad`
  camera distance: 0
//                 ^ error: the `distance` of `camera` must be above zero
  camera fog: -1
//            ^^ error: the `fog` of `camera` must be zero or more, not -1
  camera pitch: random(10deg)
//              ^^^^^^^^^^^^^ error: the camera must be the same for the whole picture
  camera yaw: 1deg / 0
//            ^^^^^^^^ error: `1deg / 0` gives a value that is not finite
//            help: look for a division by zero, `sqrt` or `log` of a negative number, or growth without limit
  draw box, radius: 2
//                  ^ error: the box takes no `radius:`
//                  help: it takes `color:`, `opacity:` and `blend:`
  draw walls
//     ^^^^^ error: a wall is two-dimensional, and this world has three dimensions
//     help: `draw box` shows the edges of the world
}
