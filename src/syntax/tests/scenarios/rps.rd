param side = 1400
param each = 100_000

world { size: (side, side) }

species rock { count: each; diffuse 0.5 }
species paper { count: each; diffuse 0.5 }
species scissors { count: each; diffuse 0.5 }

react rock + scissors -> rock + rock, range: 2, chance: 0.2
react scissors + paper -> scissors + scissors, range: 2, chance: 0.2
react paper + rock -> paper + paper, range: 2, chance: 0.2
