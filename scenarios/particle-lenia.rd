// A creature of Particle Lenia, after Mordvintsev, Niklasson and Randazzo.
// Each particle casts a ring-shaped field, moves toward the level of it that it likes best, and keeps clear of others.
param motes = 200 in 50..1000
param ring = 4 in 2..6
param liked = 0.6 in 0.2..1
param tolerance = 0.15 in 0.05..0.3

world { size: 36x36 }

fn bell(x, middle, width) = exp(-((x - middle) / width)^2)
fn slope(x, middle, width) = -2 * (x - middle) / width^2 * bell(x, middle, width)

species mote {
  count: motes
  position: in_rect(center - 6, center + 6)
  let level = 0.022 * sum(bell(r, ring, 1), over: mote, range: ring + 3)
  let rise = -0.022 * sum(slope(r, ring, 1) * toward, over: mote, range: ring + 3)
  let crush = sum((1 - r) * toward, over: mote, range: 1)
  move 0.1 * (slope(level, liked, tolerance) * rise - crush)
}

render {
  size: 600x600
  frames: 100
  every: 30
  zoom: 1.4
  // The field that they feel, and the level of it that they like.
  let level = 0.022 * sum(bell(r, ring, 1), over: mote, range: ring + 3)
  draw level, levels: 0..1.1, palette: [#04040c, #1c1450, #6a1f7a, #d8456a, #ffb060]
  draw bell(level, liked, 0.03), levels: 0..1, color: #2890a0
  draw mote, color: #fff4d0, radius: 0.17
  glow 0.8, strength: 0.4
}
