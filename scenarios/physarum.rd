// Slime mould in a dish. Each agent follows the trail and reinforces it.
param reach = 60 in 10..100
param spread = 24deg in 10deg..60deg
param turn = 24deg in 5deg..60deg
param rebirth = 0.01 in 0.001..0.05

world { size: 720x720 }

let dish = keyframes(step, [0, 200], [250, 340])

substrate trail {
  blur box: 3
  decay 0.25
}

// A sharp count of the agents, for the picture alone.
substrate crowd { decay 0.3 }

species mold {
  count: 1_000_000
  position: in_disc(center, 250)

  // On a busy trail it looks further and runs faster, so arteries form among the capillaries.
  let busy = (trail / (trail + 8))^4
  steer trail, distance: 2.5 + reach * busy, spread: spread, turn: turn
  forward 0.7 + 4 * busy
  deposit trail, 1
  deposit crowd, 1

  // Newcomers keep the network from collapsing into a few strands.
  if chance(rebirth) { position = in_disc(center, dish) }
}

render {
  frames: 90
  every: 3
  skip: 60
  draw crowd / (crowd + 14), levels: 0.08..0.95, palette: [#03040c, #14204f, #8a2a72, #f2633a, #ffc85c, #fffbe8]
  glow 14, strength: 0.35
}
