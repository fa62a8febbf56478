// The free-running slime mould: millions of agents that pass through each other, and only a trail to bind them.
param side = 1280 in 256..4096
param agents = 3_000_000 in 100_000..50_000_000
param reach = 22 in 5..60

world { size: (side, side) }

substrate trail { blur box: 3; decay 0.2 }

species mold {
  count: agents
  position: in_disc(center, 0.46 * side)
  heading: angle(center - position)
  steer trail, distance: reach, spread: 20deg, turn: 8deg
  forward 1.5
  deposit trail, 1

  // Newcomers set off toward the middle, so the veins branch like a river's.
  if chance(0.01) { position = in_disc(center, 0.46 * side); heading = angle(center - position) }
}

render {
  frames: 100
  every: 3
  draw trail / (trail + 30), levels: 0.02..0.95, palette: [#010308, #0b2a3d, #1b8a8a, #c9e88a, #fffff0]
  glow 24, strength: 0.4
}
