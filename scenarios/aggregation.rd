// Diffusion-limited aggregation: wanderers freeze where they touch a crystal, whose tips catch the most.
param side = 400 in 128..1024
param supply = 0.04 in 0.01..0.5   // Wanderers a step, for each unit of the crystal's radius. More make it denser.

world { size: (side, side); edges: absorb; until: reach > 0.46 * side }

// Cells that are beside the ice, and cells within a leap of it.
substrate touching { }
substrate nearby { }

species ice {
  count: 1
  position: center
  var age = 0
  if age == 0 { deposit touching, 1, radius: 1.2; deposit nearby, 1, radius: 8 }
  age += 1
}

measure reach = max(distance(position, center), over: ice)

species wanderer {
  // A random walk leaves a circle at a random point, so it may leap across any that is clear of the ice.
  let leap = if nearby > 0 then 1 else max(5, distance(position, center) - reach - 3)
  if touching > 0 { become ice, position: floor(position) + 0.5 } else { wander leap }
}

react nothing -> wanderer, rate: supply * (reach + 1), place: on_circle(center, reach + 5)

render {
  size: 800x800
  frames: 150
  every: 35
  background: #04050c
  // The camera backs away as the crystal grows.
  zoom: min(5, 0.5 * side / (reach + 12))
  draw ice, radius: 0.65, color: palette([#ffffff, #5fe0d8, #2a7fe0, #7a3cd0, #e0408a], age / (step + 1))
  draw wanderer, radius: 0.4, color: #56607a
  glow 8, strength: 0.6
}
