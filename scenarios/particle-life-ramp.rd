// Particle Life with the ramp curve, whose pull is strongest just outside the core.
param kinds = 6 in 2..12
param motes = 4000 in 500..20_000
param reach = 44 in 15..80
param strength = 0.12 in 0.02..1
param affinity = random_matrix(kinds)

world { size: 560x560; seed: 14 }

species mote[kinds] { count: motes / kinds; friction: 0.25 }

force on: mote, from: mote, range: reach, pull: strength * ramp(r / reach, affinity[kind, other.kind])

render {
  frames: 120
  every: 4
  background: #05050c
  zoom: 1.6
  draw mote, color: palette([#ff5a3c, #ffd75e, #fff4dc, #28d0c8, #2a6cf0, #e040a0], kind / (kinds - 1)),
    radius: 1.2, tail: -4 * velocity
  glow 10, strength: 0.9
}
