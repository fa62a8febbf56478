// A mould whose senses depend on what it senses.
// Each setting runs from its first value on bare ground to its second on a busy trail.
param side = 640 in 128..1024
param reach = [2, 40]
param spread = [70deg, 15deg]
param turn = [60deg, 12deg]
param pace = [0.4, 3]
param crowded = 8 in 1..40

world { size: (side, side) }

substrate trail { blur box: 3; decay 0.25 }
substrate crowd { decay 0.25 }

species mold {
  count: 1.5 * side * side
  let busy = (trail / (trail + crowded))^3
  steer trail, distance: mix(reach[0], reach[1], busy), spread: mix(spread[0], spread[1], busy),
    turn: mix(turn[0], turn[1], busy)
  forward mix(pace[0], pace[1], busy)
  deposit trail, 1
  deposit crowd, 1
  if chance(0.003) { position = anywhere() }
}

render {
  frames: 100
  every: 3
  background: #f6efe0
  draw crowd / (crowd + 14), levels: 0.03..0.85, palette: [#f6efe0, #e0b878, #b5482f, #3d1430, #0c0818]
}
