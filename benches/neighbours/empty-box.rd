// A ball of motes with about 50 neighbours each, in a box that is almost empty. `--set side=500` just holds it.
param side = 200_000
param motes = 100_000

world { size: (side, side, side) }

species mote { count: motes; position: in_disc(center, 5.3 * motes^(1 / 3)); friction: 0.5 }

force on: mote, from: mote, range: 20, pull: 0.001 * tent(r / 20, 0.1)

measure neighbours = mean(count(over: mote, range: 20), over: mote)
