// Particle Life in snakes: each colour holds together and chases the next, which hardly pulls back.
param kinds = 12 in 2..12
param motes = 4200 in 500..20_000
param reach = 36 in 15..80
param strength = 0.09 in 0.05..1
fn link(gap) = if gap == 0 then 0.8 else if gap == 1 then 0.4 else if gap == kinds - 1 then 0.05 else -0.3
param affinity = [[link((j - i) % kinds) for j in 0..kinds] for i in 0..kinds]

world { size: 560x560 }

species mote[kinds] { count: motes / kinds; friction: 0.25 }

force on: mote, from: mote, range: reach, pull: strength * tent(r / reach, affinity[kind, other.kind])

render {
  frames: 90
  every: 4
  background: #05050c
  draw mote, color: palette([#3a3cd0, #20a0f0, #40e8c0, #fff0a0, #ff8a3c, #ff3060], kind / (kinds - 1)),
    radius: 1.2, tail: -4 * velocity
  glow 10, strength: 0.9
}
