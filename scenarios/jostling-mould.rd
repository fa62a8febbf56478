// A mould whose agents also push each other apart, so its strands have a thickness and its cells pack like tissue.
param side = 400 in 100..800
param push = 0.6 in 0..1.5

world { size: (side, side) }

substrate trail { blur box: 3; decay 0.08 }

species cell {
  count: side * side / 16
  friction: 0.5
  steer trail, distance: 9, spread: 45deg, turn: 40deg, width: 3
  forward 0.6
  deposit trail, 1, radius: 2.5
}

force on: cell, from: cell, range: 3.5, pull: -push * (1 - r / 3.5)

render {
  size: 800x800
  frames: 100
  every: 2
  draw trail, palette: [#06040e, #1c1038, #40205e]
  draw cell, color: palette([#3fd0ff, #9dffb0, #ffe066, #ff6a4d], trail / 4.5 - 0.1), radius: 0.9
}
