param side = 1024
param agents = 1_048_576

world { size: (side, side) }

substrate trail {
  blur box: 3
  decay 0.1
}

species mold {
  count: agents
  steer trail, distance: 9, spread: 22.5deg, turn: 45deg
  forward 1
  deposit trail, 5
}

measure trail_mean = mean(trail)
measure trail_square = mean(trail * trail)
