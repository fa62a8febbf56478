// A clip in which nearly every pixel changes at every frame.
world { size: 800x800 }

substrate trail {
  blur box: 3
  decay 0.1
}

species mold {
  count: 200_000
  steer trail, distance: 9, spread: 22.5deg, turn: 45deg
  forward 1
  deposit trail, 5
}

render { frames: 120; draw trail }
