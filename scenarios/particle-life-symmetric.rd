// Particle Life with a symmetric matrix. Every pull is returned, so nothing chases, and the motes settle into cells.
param kinds = 6 in 2..12
param motes = 4000 in 500..20_000
param reach = 36 in 15..80
param strength = 0.25 in 0.05..1
param drawn = random_matrix(kinds)
param affinity = [[drawn[min(i, j), max(i, j)] for j in 0..kinds] for i in 0..kinds]

world { size: 560x560 }

species mote[kinds] { count: motes / kinds; friction: 0.25 }

force on: mote, from: mote, range: reach, pull: strength * tent(r / reach, affinity[kind, other.kind])

render {
  frames: 120
  every: 4
  background: #05050c
  zoom: 1 + 1.2 * smoothstep(0.1, 0.9, progress)
  draw mote, color: palette([#ff6a4d, #ffd75e, #2a7fe0, #40e0d0, #ff4da6, #fff4dc], kind / (kinds - 1)),
    radius: 1.2, tail: -2 * velocity
  glow 10, strength: 0.9
}
