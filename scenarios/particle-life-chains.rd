// Particle Life in chains: each colour holds to itself and to the colours on either side, and shuns the rest.
param kinds = 6 in 2..12
param motes = 4000 in 500..20_000
param reach = 36 in 15..80
param strength = 0.25 in 0.05..1
fn link(gap) = if gap == 0 then 1 else if gap == 1 or gap == kinds - 1 then 0.2 else -1
param affinity = [[link((j - i) % kinds) for j in 0..kinds] for i in 0..kinds]

world { size: 560x560 }

species mote[kinds] { count: motes / kinds; friction: 0.25 }

force on: mote, from: mote, range: reach, pull: strength * tent(r / reach, affinity[kind, other.kind])

render {
  frames: 120
  every: 4
  background: #05050c
  draw mote, color: palette([#ff3d7f, #ff8a3c, #ffe9a0, #3ce0c0, #2a8cff, #a04cff], kind / (kinds - 1)),
    radius: 1.2, tail: -2 * velocity
  glow 10, strength: 0.9
}
