// A food chain that travels in waves: plants spread, grazers follow the plants, and hunters follow the grazers.
param reach = 3 in 1..12
param eat = 0.4 in 0..1
param birth = 0.2 in 0..0.3
param death = 0.055 in 0..0.2

world { size: 480x480 }

species plant { count: 6000; color: #0c4a58; wander 1.5 }
species grazer { count: 1000; color: #ffd75e; wander 1.5 }
species hunter { count: 3000; color: #701450; wander 2 }

react grazer + plant -> grazer + grazer, range: reach, chance: eat
react hunter + grazer -> hunter + hunter, range: reach, chance: eat / 2
react plant -> plant + plant, chance: birth
react plant + plant -> plant, range: 2, chance: 0.06   // Crowding
react grazer -> nothing, chance: death / 2
react hunter -> nothing, chance: death

render {
  size: 720x720
  frames: 120
  every: 3
  background: #04080a
  draw all, radius: 0.9
  glow 8
}
