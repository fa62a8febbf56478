// Reynolds' boids: keep apart, match your neighbours' velocity, and make for their middle.
param birds = 3000 in 100..20_000
param sight = 16 in 8..60
param separation = 0.35 in 0..1
param alignment = 0.1 in 0..0.5
param cohesion = 0.006 in 0..0.03

world { size: 640x480 }

species boid {
  count: birds
  velocity: 2 * direction(random(360deg))
  accelerate alignment * mean(other.velocity - velocity, over: boid, range: sight)
  accelerate cohesion * mean(offset, over: boid, range: sight)
  velocity = 2 * direction(angle(velocity) + 3deg * normal())
}

force on: boid, from: boid, range: 7, pull: -separation * (1 - r / 7)

render {
  frames: 110
  every: 2
  background: #070b18
  draw boid, color: palette([#38b6ff, #7dffe0, #ffe9a0, #ff6a5a, #b05cff, #38b6ff], fract(angle(velocity) / 360deg)),
    radius: 1.1, tail: -7 * velocity
}
