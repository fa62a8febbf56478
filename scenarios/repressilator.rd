// The repressilator as a ring of three proteins, each of which displaces the next.
// Their numbers rise and fall in turn. Add `--plot counts.png` to see the clock.
param each = 500 in 100..5000
param reach = 0.3 in 0.1..2
param repress = 0.15 in 0.01..1

// A cell so small that wandering keeps it mixed.
world { size: 24x24 }

species lacI { count: 2 * each; color: #ff6b8b; wander 1 }
species tetR { count: each; color: #58e0b0; wander 1 }
species cI { count: each; color: #6f8cff; wander 1 }

react lacI + tetR -> lacI + lacI, range: reach, chance: repress
react tetR + cI -> tetR + tetR, range: reach, chance: repress
react cI + lacI -> cI + cI, range: reach, chance: repress

render { size: 400x400; frames: 100; every: 3; background: #0b0d18; draw all, radius: 0.18 }
