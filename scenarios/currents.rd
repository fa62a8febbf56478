// Dots carried by whirlpools. Each keeps the colour of the ring that it started on, so the stirring shows.
param whirls = 2 in 1..5
param speed = 1.2 in 0.5..4
param drag = 0.5 in 0.05..1
param rings = 9 in 1..20

world { size: 640x640 }

// A wave that pushes along its own crests, and so never squeezes the dots together.
fn wave(k, phase) = normalize((k.y, -k.x)) * sin(360deg * round(whirls) * dot(k, position / size) + phase)

species mote {
  count: 90_000
  var ring = (1 + floor(rings * sqrt(random()))) / rings
  var girth = 0.45 + 1.3 * random()^40
  position: on_circle(center, 290 * ring + 1.5 * normal())
  friction: drag
  let flow = wave((1, 0), step * 0.2deg) + wave((0, 1), step * -0.3deg) + 0.4 * wave((1, 1), step * 0.5deg)
  accelerate flow * speed * drag
}

render {
  frames: 150
  every: 2
  background: #070716
  draw mote, color: palette([#ffffff, #ffe08a, #ff9a2e, #f0426b, #8a4cff, #1fb6ff, #7dffe0], ring), radius: girth
  afterglow 0.8
}
