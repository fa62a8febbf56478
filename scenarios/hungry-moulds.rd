// Three moulds, each with a trail and a turn of its own. Each trail eats the next, so the fronts chase each other.
param side = 600 in 128..1024
param appetite = 0.3 in 0..1
param turns = [20deg, 40deg, 65deg]

world { size: (side, side) }

substrate trail[3] {
  blur box: 3
  decay 0.1
  trail[kind] /= 1 + appetite * trail[(kind + 2) % 3]
}

substrate crowd[3] { decay 0.2 }

species mold[3] {
  count: side * side / 2
  steer trail[kind], distance: 9, spread: 25deg, turn: turns[kind], width: 3
  forward 1.2
  deposit trail[kind], 1
  deposit crowd[kind], 1
  if chance(0.02) { position = in_disc(center + 0.17 * side * direction(120deg * kind - 90deg), 0.3 * side) }
}

render {
  frames: 100
  every: 4
  draw crowd[kind] / (crowd[kind] + 14), levels: 0.12..0.8, color: [#ff5a3c, #35e0a1, #6a7dff][kind]
  glow 10, strength: 0.7
}
