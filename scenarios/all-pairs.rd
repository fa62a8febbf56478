// Particle Life in which every mote feels every other. The work grows as the square of `motes`.
// The full size, `--set motes=100_000`, is ten billion pairs a step and wants a GPU.
param motes = 1500 in 600..100_000
param strength = 45 in 5..100
param affinity = random_matrix(6)

world { size: 560x560; seed: 4 }

species mote[6] { count: motes / 6; friction: 0.2; radius: 55 / sqrt(motes) }

// A pull that fades with distance but never ends, and a push from close by.
fn law(apart, liking) = liking * exp(-apart / 60) - 2 * max(0, 1 - apart / 35)

force on: mote, from: mote, range: all, pull: strength / motes * law(r, affinity[kind, other.kind])

render {
  frames: 120
  every: 2
  background: #05050c
  view: (30, 340)   // Where the largest body ends up.
  draw mote, color: [#ff4d6d, #ffc94d, #35e0b0, #38b6ff, #8a6cff, #ff8a4c][kind], tail: -6 * velocity
  glow 12, strength: 0.8
}
