// Jones' slime mould, with one agent to a cell. A fine mesh forms, and coarsens as its small holes close.
param side = 200 in 64..1024
param crowding = 0.15 in 0.02..0.5
param reach = 9 in 3..30
param spread = 22.5deg in 10deg..90deg
param turn = 45deg in 10deg..90deg

world { size: (side, side) }

substrate trail { blur box: 3; decay 0.1 }

species mold {
  count: crowding * side * side
  exclusive: true
  steer trail, distance: reach, spread: spread, turn: turn
  forward 1
  // Only an agent that gets through lays a trail, so a jam stops attracting others.
  if blocked { heading = random(360deg) } else { deposit trail, 5 }
}

render {
  size: 600x600
  frames: 100
  every: 3
  draw trail, levels: 0..16, palette: [#05060a, #4a1c08, #c8640c, #ffc030]
  draw mold, color: #fff3b8, radius: 0.22
  glow 4, strength: 0.4
}
