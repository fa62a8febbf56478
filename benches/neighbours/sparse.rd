// Motes that seldom meet: each has about one neighbour.
param side = 11_200
param motes = 100_000

world { size: (side, side) }

species mote { count: motes; wander 1; friction: 0.5 }

force on: mote, from: mote, range: 20, pull: 0.001 * tent(r / 20, 0.1)

measure neighbours = mean(count(over: mote, range: 20), over: mote)
