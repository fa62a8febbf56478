// Rock, paper, scissors: each converts the one that it beats. They start in three wedges, which wind into a spiral.
param each = 20_000 in 2000..60_000
param reach = 11 in 2..20
param win = 1 in 0.05..1

world { size: 400x400; edges: bounce }

fn wedge(third) = center + 185 * sqrt(random()) * direction(120deg * (third + random()))

species rock { count: each; position: wedge(0); color: #f0405a; wander 1 }
species paper { count: each; position: wedge(1); color: #ffe08a; wander 1 }
species scissors { count: each; position: wedge(2); color: #1c4fb0; wander 1 }

react rock + scissors -> rock + rock, range: reach, chance: win
react scissors + paper -> scissors + scissors, range: reach, chance: win
react paper + rock -> paper + paper, range: reach, chance: win

render {
  size: 540x540
  frames: 60
  fps: 10
  background: #0a0a12
  draw all, radius: 1.4
}
