// Vicsek's flock: each takes the mean heading of those near it, plus noise. Near the onset of order, bands form.
param birds = 12_000 in 500..50_000
param sight = 5 in 2..15
param jitter = 140deg in 0deg..360deg

world { size: 600x300 }

species bird {
  count: birds
  // A particle is not its own neighbour, so its own heading is added.
  let flow = direction(heading) + sum(direction(other.heading), over: bird, range: sight)
  heading = angle(flow) + jitter * random(-0.5, 0.5)
  forward 2.5
}

// 1 when all fly the same way, and near 0 in disorder.
measure order = length(mean(direction(heading), over: bird))

render { frames: 100; every: 2; skip: 2000; background: #0a1020; draw bird, color: hsl(heading, 0.8, 0.65), radius: 1 }
