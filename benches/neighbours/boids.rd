// 100,000 boids: two neighbour sums over one range, and a force over another.
param side = 4000
param birds = 100_000

world { size: (side, side) }

species boid {
  count: birds
  velocity: 2 * direction(random(360deg))
  accelerate 0.1 * mean(other.velocity - velocity, over: boid, range: 24)
  accelerate 0.006 * mean(offset, over: boid, range: 24)
  velocity = 2 * direction(angle(velocity) + 3deg * normal())
}

force on: boid, from: boid, range: 7, pull: -0.35 * (1 - r / 7)

measure neighbours = mean(count(over: boid, range: 24), over: boid)
