// Agents over a cellular automaton. They ride the waves of an excitable medium, and sow new ones as they go.
param side = 400 in 64..1024
param agents = 12_000 in 0..20_000
param sowing = 0.0006 in 0..0.002

world { size: (side, side) }

// A cell at rest is 0. It fires when it is sown or its neighbours have just fired, and then counts down.
substrate medium {
  let firing = around(medium > 20)
  let fires = seeds > 0 or firing >= 3 or (firing > 0 and chance(0.12))
  medium = if medium > 0 then medium - 1 else if fires then 24 else 0
}

substrate seeds { seeds = 0 }

species gardener {
  count: agents
  steer medium, distance: 5, spread: 40deg, turn: 25deg
  forward 0.9
  if chance(sowing) { deposit seeds, 1, radius: 3 }
}

render {
  size: 800x800
  frames: 150
  skip: 60
  draw medium, levels: 0..24, gamma: 1.6, palette: [#04060c, #0c2a44, #127a7a, #8fe3a0]
  draw gardener, color: #ffd27a, radius: 0.5
}
