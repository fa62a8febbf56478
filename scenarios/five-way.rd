// The five-way game: each hand beats two of the other four. Five wedges break into shifting territories.
param each = 12_000 in 1000..40_000
param reach = 2 in 1..10
param win = 1 in 0.05..1

world { size: 660x660; edges: bounce }

species hand[5] {
  count: each
  position: center + 305 * sqrt(random()) * direction(72deg * (kind + random()))
  color: [#f0405a, #ffd98a, #20b8a8, #1c4fb0, #3a1858][kind]
  radius: 2.4
  wander 1
}

// A hand beats the next one round the circle, and the third.
fn beats(a, b) = (b - a) % 5 == 1 or (b - a) % 5 == 3

react hand + hand -> hand + hand[first.kind], range: reach, chance: win, when: beats(first.kind, second.kind)

render {
  frames: 100
  every: 2
  background: #0a0a12
}
