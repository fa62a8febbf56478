// Particle Life in a box, seen from a camera that goes once round it. Each colour holds to itself and chases the next.
param kinds = 6 in 2..12
param motes = 9000 in 1000..100_000
param reach = 24 in 10..50
param strength = 0.12 in 0.02..0.5
param chase = 0.18 in 0..1
fn link(gap) = if gap == 0 then 0.7 else if gap == 1 then chase else if gap == kinds - 1 then 0.1 else -0.5
param affinity = [[link((j - i) % kinds) for j in 0..kinds] for i in 0..kinds]

world { size: 300x300x300; edges: bounce }

species mote[kinds] {
  count: motes / kinds
  position: in_disc(center, 100)
  friction: 0.25
  // A soft bowl keeps them off the faces of the box.
  accelerate 0.03 * max(distance(position, center) - 90, 0) * normalize(center - position)
}

force on: mote, from: mote, range: reach, pull: strength * tent(r / reach, affinity[kind, other.kind], core: 0.4)

render {
  size: 640x640
  frames: 120
  every: 2
  background: #05050c
  camera yaw: 360deg * progress, pitch: 15deg, distance: 400
  draw mote, color: palette([#ff3d7f, #ff8a3c, #ffe9a0, #3ce0c0, #2a8cff, #a04cff], kind / (kinds - 1)), radius: 1.7
  glow 14, strength: 0.35
}
