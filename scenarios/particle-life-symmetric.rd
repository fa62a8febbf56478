// Particle Life with a symmetric matrix. Every pull is returned, so nothing chases, and the motes settle into cells.
param kinds = 6 in 2..12
param motes = 4000 in 500..20_000
param reach = 36 in 15..80
param strength = 0.25 in 0.05..1
param drawn = random_matrix(kinds)
param affinity = [[drawn[min(i, j), max(i, j)] for j in 0..kinds] for i in 0..kinds]

world { size: 560x560 }

species mote[kinds] { count: motes / kinds; friction: 0.25; radius: 1.6 }

force on: mote, from: mote, range: reach, pull: strength * tent(r / reach, affinity[kind, other.kind])

render { frames: 120; every: 4; background: #08080f }
