// An epidemic in which immunity fades. It spreads as a ring, and comes back in waves wherever it has been forgotten.
param people = 50_000 in 2000..200_000
param reach = 3 in 1..12
param infect = 0.3 in 0..1
param recover = 0.25 in 0..0.5
param immunity = 46 in 1..200   // In steps.

world { size: 380x380 }

species susceptible { count: people; color: #16244a; wander 1 }
species infected { count: 10; position: in_disc(center, 8); color: #ffd070; wander 1 }
species recovered {
  var left = immunity * random(0.6, 1.4)
  left -= 1
  wander 1
  if left <= 0 { become susceptible }
}

react infected + susceptible -> infected + infected, range: reach, chance: infect
react infected -> recovered, chance: recover

render {
  size: 540x540
  frames: 82
  every: 3
  background: #05060e
  draw susceptible, radius: 0.8
  draw recovered, color: palette([#16244a, #58207a, #e0305a], left / immunity), radius: 0.8
  draw infected, radius: 0.8
}
