// Attraction and repulsion through a substrate alone. No particle sees another, only the haze that they all leave.
param motes = 4096 in 500..20_000
param attract = 5 in 0..20
param repel = 7.5 in 0..20
param far = 30 in 15..60
param near = 10 in 2..20

world { size: 512x512 }

substrate haze {
  blur gaussian: 15
  decay 0.4
  clamp 0, 1
}

species mote {
  count: motes
  friction: 0.1
  accelerate attract * uphill(haze, distance: far) - repel * uphill(haze, distance: near)
  deposit haze, 1
}

render {
  size: 768x768
  frames: 120
  every: 3
  zoom: 1.4
  draw haze, palette: [#04050d, #1c1858, #1f6fbf, #30e0c8]
  draw mote, color: palette([#fff6dc, #ffb347, #ff4f6e], length(velocity) * 2), radius: 1.2,
    tail: -5 * velocity
}
