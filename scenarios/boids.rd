// Reynolds' boids: keep apart, match your neighbours' velocity, and make for their middle.
param birds = 2500 in 100..20_000
param sight = 24 in 8..60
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

render { frames: 150; every: 2; background: #0a1020; draw boid, color: hsl(angle(velocity), 0.8, 0.68), radius: 1.7 }
