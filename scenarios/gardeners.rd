// Agents over a cellular automaton. They sow waves in an excitable medium, chase them, and break them into spirals.
param side = 400 in 64..1024
param agents = 6000 in 0..20_000
param sowing = 0.0001 in 0..0.002

world { size: (side, side) }

// A cell at rest is 0. It fires when it is sown or its neighbours have just fired, and then counts down.
substrate medium {
  let firing = around(medium > 20)
  let fires = seeds > 0 or firing >= 3 or (firing > 0 and chance(0.12))
  medium = if medium > 0 then medium - 1 else if fires and trodden < 0.25 then 24 else 0
}

substrate seeds { seeds = 0 }
substrate trodden { decay 0.15 }

species gardener {
  count: agents
  steer medium, distance: 5, spread: 40deg, turn: 25deg
  forward 0.9
  deposit trodden, 1, radius: 2.5
  if chance(sowing) { deposit seeds, 1, radius: 6 }
}

render {
  size: 800x800
  frames: 150
  skip: 100
  zoom: 1.5
  draw medium, levels: 0..24, gamma: 1.6, palette: [#04060c, #12245a, #129a9a, #d0ffc0]
  draw gardener, color: #ffd27a, radius: 0.5
}
