// No declaration here holds a blank line because tests shuffle the paragraphs.
param extent = 67x45
param border = wrap
param agents = 150

param likes = random_matrix(2)

world { size: extent; edges: border }

let pulse = 1 + 0.5 * sin(step * 7deg)

var peak = 0, next: max(peak * 0.99, max(trail))

substrate trail {
  blur box: 3
  decay 0.1
}

substrate scent[2] {
  start: random()
  diffuse 0.2
  scent[kind] += 0.01 * tanh(trail - laid) - 0.05 * scent[kind]
  clamp -5, 5
}

species ant {
  count: agents
  var load = random(1, 2)
  steer trail, distance: 4, spread: 30deg, turn: 25deg
  forward 0.3 * pulse
  // Going home keeps some alive between absorbing edges.
  if chance(0.02) { position = in_disc(center, size.y / 4) }
  load = mix(load, trail / (1 + peak), 0.1)
  deposit trail, 2
  deposit scent[0], load, at: anywhere()
}

species moth[2] {
  count: agents
  velocity: on_circle((0, 0), 0.5)
  friction: 0.1
  max_speed: 2
  accelerate (center - position) * 0.002 + direction(heading) * tanh(sense(dot(likes[kind], scent), 3, 20deg)) * 0.1
  diffuse 0.05
  deposit scent[kind], random(-0.1, 0.2)
}

measure laid = mean(trail)
measure speed = mean(length(velocity), over: moth)

render {
  draw trail, palette: magma
  draw scent, opacity: 0.3
  draw moth, radius: 1.3
  draw ant, color: hsl(heading, 1, 0.5), radius: 0.4 + load, blend: add
}
