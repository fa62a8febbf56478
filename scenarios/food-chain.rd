// A food chain that travels in waves: plants spread, grazers follow the plants, and hunters follow the grazers.
param reach = 3 in 1..12
param eat = 0.4 in 0..1
param birth = 0.2 in 0..0.3
param death = 0.05 in 0..0.2

world { size: 480x480 }

species plant { count: 6000; color: #0c4a58; wander 1.5 }
species grazer { count: 1000; color: #ffd75e; wander 1.5 }
species hunter { count: 3000; wander 2; var age = 0; age += 1 }

react grazer + plant -> grazer + grazer, range: reach, chance: eat
react hunter + grazer -> hunter + hunter, range: reach, chance: eat / 2
react plant -> plant + plant, chance: birth
react plant + plant -> plant, range: 2, chance: 0.06   // Crowding
react grazer -> nothing, chance: death / 2
react hunter -> nothing, chance: death

render {
  size: 540x540
  frames: 80
  every: 2
  skip: 79
  background: #04080a
  draw plant, radius: 0.9
  // Hunters dim with age, so each wave has a bright front.
  draw hunter, color: palette([#ff4a3c, #8a1850, #200c30], age / 24), radius: 0.9
  draw grazer, radius: 0.9
}
