// The distance to the nearest vein of a slime mould, which shows each hole in its mesh as a contoured hill.
param side = 400 in 64..1024
param reach = 6 in 5..40
param vein = 6 in 0.5..20   // How much trail counts as a vein.

world { size: (side, side) }

substrate trail { blur box: 3; decay 0.1 }

species mold {
  count: 0.4 * side * side
  steer trail, distance: reach, spread: 45deg, turn: 45deg
  forward 1
  deposit trail, 1
  if chance(0.02) { position = anywhere() }
}

render {
  size: 800x800
  frames: 100
  every: 2
  skip: 30
  let gap = distance_to(trail > vein)
  draw gap * (1 + 0.12 * cos(gap * 90deg)), levels: 0..24, palette: [#03040c, #123a6a, #1f9e9a, #d8e878, #fffbe8]
  draw trail, levels: vein..35, color: #ff7a48
}
