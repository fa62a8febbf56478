// A food chain: plants breed, grazers eat plants, and hunters eat grazers and die.
param reach = 4 in 1..12
param eat = 0.1 in 0..1
param birth = 0.02 in 0..0.04
param death = 0.025 in 0..0.1

world { size: 480x480 }

species plant { count: 3000; color: #4cc76a; wander 3 }
species grazer { count: 1000; color: #ffd75e; wander 3 }
species hunter { count: 1000; color: #ff4d5e; wander 3 }

react grazer + plant -> grazer + grazer, range: reach, chance: eat
react hunter + grazer -> hunter + hunter, range: reach, chance: eat
react plant -> plant + plant, chance: birth
react hunter -> nothing, chance: death

render { frames: 120; every: 5; background: #0b100c; draw all, radius: 1.8 }
