// Vicsek's flock: each takes the mean heading of those near it, plus noise. Near the onset of order, bands form.
param birds = 12_000 in 500..50_000
param sight = 5 in 2..15
param jitter = 140deg in 0deg..360deg

world { size: 600x300 }

species bird {
  count: birds
  var accord = 0   // For the picture alone.
  // A particle is not its own neighbour, so its own heading is added.
  let flow = direction(heading) + sum(direction(other.heading), over: bird, range: sight)
  accord = length(flow)
  heading = angle(flow) + jitter * random(-0.5, 0.5)
  forward 2.5
}

// 1 when all fly the same way, and near 0 in disorder.
measure order = length(mean(direction(heading), over: bird))

render {
  size: 800x400
  frames: 100
  every: 2
  skip: 2000
  background: #050814
  // Those in a crowd shine, which picks out the band from the gas that it sweeps up.
  draw bird, color: palette([#1c3f9c, #20b0d0, #ffe08a, #ff6a3c], accord / 22), radius: 0.6,
    tail: -5 * direction(heading)
}
