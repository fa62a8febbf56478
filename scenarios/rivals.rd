// Rival moulds: each follows its own trail, shuns the others, and is reborn in a homeland of its own.
param rivals = 3 in 2..6
param dislike = 0.6 in 0..3
param reach = 40 in 5..60

world { size: 640x640 }

fn homeland(member) = in_disc(center + 105 * direction(360deg * member / rivals - 90deg), 205)

substrate trail[rivals] {
  blur box: 3
  decay 0.25
}

// A sharp count of each mould's agents, for the picture alone.
substrate crowd[rivals] { decay 0.3 }

species mold[rivals] {
  count: 600_000 / rivals
  position: homeland(kind)
  let busy = (trail[kind] / (trail[kind] + 6))^4
  steer (1 + dislike) * trail[kind] - dislike * sum(trail), distance: 3 + reach * busy, spread: 28deg, turn: 28deg
  forward 0.7 + 3 * busy
  deposit trail[kind], 1
  deposit crowd[kind], 1
  if chance(0.01) { position = homeland(kind) }
}

render {
  frames: 100
  every: 3
  skip: 20
  let inks = [#ff4d6d, #2ec4ff, #ffc233, #5cf28f, #b07cff, #f0f0f0]
  draw crowd[kind] / (crowd[kind] + 8), levels: 0.05..0.8, color: inks[kind % 6]
  glow 12, strength: 0.5
}
