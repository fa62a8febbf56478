// Particle Life with the blend curve, whose pull reaches into the core and packs friends tightly.
param kinds = 6 in 2..12
param motes = 4000 in 500..20_000
param reach = 44 in 15..80
param strength = 0.12 in 0.02..1
param affinity = random_matrix(kinds)

world { size: 560x560; seed: 23 }

species mote[kinds] { count: motes / kinds; friction: 0.25 }

force on: mote, from: mote, range: reach, pull: strength * blend(r / reach, affinity[kind, other.kind])

render {
  frames: 120
  every: 4
  background: #05050c
  zoom: 1.6
  draw mote, color: palette([#ff4da6, #ffb347, #7dffb0, #30c8ff, #6a5cff, #ff6a4d], kind / (kinds - 1)),
    radius: 1.2, tail: -4 * velocity
  glow 10, strength: 0.9
}
