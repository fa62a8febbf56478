// A quarter of a million particles that are drawn to the haze from afar, pushed off it close by, and held to a speed.
param side = 512 in 128..1024
param attract = 1.4 in 0..10
param repel = 2.4 in 0..10
param far = 10 in 6..20
param near = 4 in 1..8
param top_speed = 1 in 0.2..3

world { size: (side, side) }

substrate haze {
  blur gaussian: 6
  decay 0.4
  clamp 0, 1
}

// A sharp count of the particles, for the picture alone.
substrate crowd { decay 0.25 }

species mote {
  count: side * side
  friction: 0.05
  max_speed: top_speed
  accelerate attract * uphill(haze, distance: far) - repel * uphill(haze, distance: near)
  deposit haze, 0.15
  deposit crowd, 1
}

render {
  zoom: 1 + 0.5 * smoothstep(0.2, 0.9, progress)
  frames: 100
  every: 3
  draw crowd / (crowd + 10), levels: 0.05..0.85, palette: [#05030f, #2a1258, #b0307a, #ff9a5a, #fff7d6]
}
