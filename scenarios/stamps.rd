// Each agent prints a stamp that adds in one place and removes in another, and snaps toward what the others printed.
param side = 256 in 64..1024
param attract = 8 in 4..30
param repel = 7 in 1..20
param pace = 3 in 0.5..4
param morph = 1.2deg in 0deg..5deg

world { size: (side, side) }

// A ridge along the heading between two furrows. It slowly bends to one side and then to the other.
let bend = 0.25 * sin(step * morph)
fn ridge(y) = (1 - y^2 / 1.5) * exp(-y^2 / 3)
let shape = [[ridge(y - bend * x^2) * exp(-x^2 / 8) for x in -3..4] for y in -3..4]

substrate ink {
  blur gaussian: 3
  decay 0.3
}

species printer {
  count: side * side / 8
  snap ink, attract: attract, repel: repel
  forward pace
  deposit ink, 1, stamp: shape
}

render {
  size: 768x768
  frames: 130
  every: 2
  skip: 20
  zoom: 1.5
  draw tanh(ink / 4), levels: -1..1, palette: [#7df0ff, #1468a8, #050510, #d2452c, #ffe9a8]
}
