// Tendrils: particles leave their velocity behind as a flow, and the flow steers whoever crosses it.
param side = 640 in 128..1024
param follow = 0.25 in 0..2
param stray = 0.04 in 0..0.5
param fading = 0.04 in 0.005..0.3

world { size: (side, side) }

substrate flow {
  start: (0, 0)
  blur gaussian: 3
  decay fading
}

substrate ink { start: transparent; decay 0.025 }

species wisp {
  count: side * side / 6
  position: in_disc(center, side / 5)
  velocity: normalize(position - center)
  let drift = direction(720deg * noise(position, step / 200, scale: 50))
  velocity = normalize(velocity + follow * flow / (1 + length(flow)) + stray * drift)
  deposit flow, velocity
  deposit ink, hsl(angle(velocity), 0.9, 0.6) * 0.035
  if chance(0.008) { position = in_disc(center, side / 5); velocity = normalize(position - center) }
}

render {
  frames: 100
  every: 3
  skip: 60
  loop: 20
  draw ink
}
