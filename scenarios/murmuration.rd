// Starlings over their roost, in three dimensions: boids that are drawn home, and that flee a falcon.
param birds = 5000 in 500..100_000
param sight = 14 in 6..40
param alignment = 0.2 in 0..0.5
param cohesion = 0.003 in 0..0.03
param homing = 0.0004 in 0..0.002

world { size: 600x400x600; edges: bounce }

let falcon = center + (130 * sin(time / 47), 50 * sin(time / 31), 130 * cos(time / 59))

species starling {
  count: birds
  position: in_disc(center, 110)
  velocity: on_circle((0, 0, 0), 2)
  accelerate alignment * mean(other.velocity - velocity, over: starling, range: sight)
  accelerate cohesion * mean(offset, over: starling, range: sight)
  accelerate homing * (center - position) * (1, 2, 1)
  accelerate 0.5 * smoothstep(50, 0, distance(position, falcon)) * normalize(position - falcon)
  velocity = 2 * normalize(velocity + on_circle((0, 0, 0), 0.06))
}

force on: starling, from: starling, range: 10, pull: -0.15 * (1 - r / 10)

measure middle = mean(position, over: starling)
measure order = mean(length(mean(other.velocity, over: starling, range: sight)), over: starling) / 2

render {
  size: 720x540
  frames: 120
  every: 2
  skip: 100
  background: #070b18
  view: mix(center, middle, 0.7)
  camera yaw: 60deg * progress, pitch: 20deg, distance: 440
  draw starling, color: palette([#38b6ff, #7dffe0, #ffe9a0, #ff6a5a, #b05cff], 0.5 + velocity.x / 4),
    radius: 0.9, tail: -5 * velocity
  glow 12, strength: 0.4
}
