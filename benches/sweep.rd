// A small slime mould, for timing a sweep of many runs.
param reach = 9 in 3..12

world { size: 128x128 }

substrate trail { blur box: 3; decay 0.1 }

species mold {
  count: 4000
  steer trail, distance: reach, spread: 22.5deg, turn: 45deg
  forward 1
  deposit trail, 5
}

measure peak = max(trail)

render { frames: 25; every: 20; draw trail, palette: magma }
