// The repressilator: three proteins, each of which displaces the next, peak in turn and trace a rose round the cell.
// Add `--plot counts.png` to see the same clock as curves.
param each = 1200 in 100..5000
param reach = 0.2 in 0.1..2
param repress = 0.09 in 0.01..1
param lap = 600 in 100..2000   // Steps for the pen to go round once.

// A cell so small that wandering keeps it mixed.
world { size: 24x24; cell: 1 / 16 }

let inks = [#ff3d6e, #20e0a0, #4a6cff]

species lacI { count: 2 * each; color: inks[0]; wander 1 }
species tetR { count: each; color: inks[1]; wander 1 }
species cI { count: each; color: inks[2]; wander 1 }

react lacI + tetR -> lacI + lacI, range: reach, chance: repress
react tetR + cI -> tetR + tetR, range: reach, chance: repress
react cI + lacI -> cI + cI, range: reach, chance: repress

let shares = [count(over: lacI), count(over: tetR), count(over: cI)] / (4 * each)

// A pen sweeps round like the hand of a clock, and records each protein's share, for the picture alone.
substrate record[3] {
  if floor(fract(angle(position - center) / 360deg) * lap) == step % lap { record[kind] = shares[kind] }
}

render {
  size: 540x540
  frames: 121
  every: 5
  background: #06070f
  draw all, radius: 0.035, opacity: 0.3
  let out = (distance(position, center) / 13.5)^2
  draw smoothstep(0, 0.01, record[kind] - out) * (out / (record[kind] + 0.001))^3, levels: 0..1, color: inks[kind]
  glow 0.6
}
