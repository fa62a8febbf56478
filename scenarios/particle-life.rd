// Particle Life: each colour is drawn to or driven from each other colour. Try `--seed random` for other creatures.
param kinds = 6 in 2..12
param motes = 4000 in 500..20_000
param reach = 44 in 15..80
param strength = 0.12 in 0.02..1
param affinity = random_matrix(kinds)

world { size: 560x560; seed: 2 }

species mote[kinds] { count: motes / kinds; friction: 0.25 }

force on: mote, from: mote, range: reach, pull: strength * tent(r / reach, affinity[kind, other.kind])

render {
  frames: 120
  every: 4
  background: #05050c
  // The camera closes in as the creatures form.
  zoom: 1 + 0.5 * smoothstep(0.1, 0.9, progress)
  draw mote, color: palette([#ff4d6d, #ffc94d, #35c9a0, #38b6ff, #8a6cff, #fff0e0], kind / (kinds - 1)),
    radius: 1.2, tail: -2 * velocity
  glow 10, strength: 0.9
}
