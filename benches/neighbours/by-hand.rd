// The life workload, with its curve written out by hand.
param side = 1600
param each = 16_667
param reach = 20
param scale = 0.1
param affinity = [
  [ 0.3,  0.2, -0.1, -0.1, -0.1, -0.1],
  [-0.1,  0.3,  0.2, -0.1, -0.1, -0.1],
  [-0.1, -0.1,  0.3,  0.2, -0.1, -0.1],
  [-0.1, -0.1, -0.1,  0.3,  0.2, -0.1],
  [-0.1, -0.1, -0.1, -0.1,  0.3,  0.2],
  [ 0.2, -0.1, -0.1, -0.1, -0.1,  0.3],
]

world { size: (side, side) }

species mote[6] {
  count: each
  friction: 0.2
}

fn law(d, a) = if d <= 0.3 then d / 0.3 - 1 else a * (1 - abs(2 * d - 1 - 0.3) / (1 - 0.3))

force on: mote, from: mote, range: reach, pull: scale * law(r / reach, affinity[kind, other.kind])

measure mean_speed = mean(length(velocity), over: mote)
