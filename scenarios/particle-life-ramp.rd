// Particle Life with the ramp curve, whose pull is strongest just outside the core.
param kinds = 6 in 2..12
param motes = 4000 in 500..20_000
param reach = 44 in 15..80
param strength = 0.12 in 0.02..1
param affinity = random_matrix(kinds)

world { size: 560x560; seed: 14 }

species mote[kinds] { count: motes / kinds; friction: 0.25; radius: 1.6 }

force on: mote, from: mote, range: reach, pull: strength * ramp(r / reach, affinity[kind, other.kind])

render { frames: 120; every: 4; background: #08080f }
