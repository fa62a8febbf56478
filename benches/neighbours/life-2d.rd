// The twin of `life-3d.rd` in a plane.
param motes = 1_000_000
// The neighbours that each has at the start. They gather, and have about 50 on average while `bench` times them.
param crowd = 33
param scale = 0.1
param affinity = [[if j == i then 0.3 else if j == (i + 1) % 6 then 0.2 else -0.1 for j in 0..6] for i in 0..6]

world { size: (1, 1) * 20 * sqrt(pi * motes / crowd) }

species mote[6] { count: motes / 6; friction: 0.2 }

force on: mote, from: mote, range: 20, pull: scale * tent(r / 20, affinity[kind, other.kind])

measure neighbours = mean(count(over: mote, range: 20), over: mote)
