// Wolves, sheep and grass. Animals live on the energy that they eat, and chase each other in waves. Try `--plot`.
param side = 400 in 64..1024
param regrowth = 0.012 in 0.001..0.03
param meal = 0.8 in 0.1..2   // The energy that a wolf gains from a sheep.
param hunger = 0.04 in 0.005..0.1   // What a wolf spends each step.

world { size: (side, side); cell: 2 }

substrate grass { start: 0.5 + 0.5 * noise(position); grass += regrowth * (1 - grass) }

species sheep {
  count: 0.08 * side * side
  var energy = random(2)
  heading += 45deg * normal()
  forward 0.5
  energy += take(grass, 0.1) - 0.02
  if energy > 2 { energy /= 2; spawn sheep, heading: random(360deg) }
  if energy <= 0 { die }
}

species wolf {
  count: 0.004 * side * side
  var energy = random(2)
  heading += 45deg * normal()
  forward 0.7
  energy -= hunger
  if energy > 2 { energy /= 2; spawn wolf, heading: random(360deg) }
  if energy <= 0 { die }
}

react wolf + sheep -> wolf, range: 2, chance: 0.5, once: true { first.energy += meal }

measure pasture = mean(grass)

render {
  size: 800x800
  frames: 110
  every: 4
  draw grass, levels: 0..1, palette: [#080610, #0c1c30, #0f5a5a, #48b878]
  draw sheep, color: #fff0c8, radius: 0.5
  draw wolf, color: #ff4a3c, radius: 0.9, tail: -5 * direction(heading)
}
