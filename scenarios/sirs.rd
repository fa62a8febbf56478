// An epidemic in which immunity fades. It spreads as a front, and smoulders on behind it.
param people = 12_000 in 2000..100_000
param reach = 5 in 1..12
param infect = 0.1 in 0..1
param recover = 0.05 in 0..0.3
param forget = 0.05 in 0..0.3

world { size: 380x380 }

species susceptible { count: people; color: #35507a; wander 1 }
species infected { count: 10; position: in_disc(center, 8); color: #ff5a48; wander 1 }
species recovered { color: #7be0b0; wander 1 }

react infected + susceptible -> infected + infected, range: reach, chance: infect
react infected -> recovered, chance: recover
react recovered -> susceptible, chance: forget

render { frames: 80; every: 2; background: #0b0d14; draw all, radius: 1.4 }
