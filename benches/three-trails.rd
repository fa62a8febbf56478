// The physarum workload with three species, each on its own trail.
param side = 1024
param agents = 1_048_576

world { size: (side, side) }

substrate trail[3] { blur box: 3; decay 0.1 }

species mold[3] {
  count: agents / 3
  steer trail[kind], distance: 9, spread: 22.5deg, turn: 45deg
  forward 1
  deposit trail[kind], 5
}
