// The five-way game: each hand beats two of the other four. Five wedges break into shifting territories.
param each = 5000 in 1000..40_000
param reach = 2 in 1..10
param win = 1 in 0.05..1

world { size: 400x400; edges: bounce }

species hand[5] {
  count: each
  position: center + 198 * sqrt(random()) * direction(72deg * (kind + random()))
  color: [#ff5d5d, #ffc94d, #5ce0a0, #2f8fe0, #a06cf0][kind]
  radius: 1.8
  wander 1
}

// A hand beats the next one round the circle, and the third.
fn beats(a, b) = (b - a) % 5 == 1 or (b - a) % 5 == 3

react hand + hand -> hand + hand[first.kind], range: reach, chance: win, when: beats(first.kind, second.kind)

render { frames: 80; every: 2; background: #14141c }
