// A disc of motes with about 100 neighbours each, in a world that is almost empty. `--set side=1300` fills it.
param side = 200_000
param motes = 100_000

world { size: (side, side) }

species mote { count: motes; position: in_disc(center, 2 * sqrt(motes)); friction: 0.5 }

force on: mote, from: mote, range: 20, pull: 0.001 * tent(r / 20, 0.1)

measure neighbours = mean(count(over: mote, range: 20), over: mote)
