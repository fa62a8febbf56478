// A mould fills a maze with food at both ends, then leaves the dead ends and the detours for the shortest path.
param plan = "maze.png"   // Black is wall. This one is 25 by 17 blocks.
param block = 12 in 6..32
param density = 0.3 in 0.05..1
param appetite = 0.45 in 0..1

world { size: (25 * block, 17 * block); edges: bounce }

wall image(plan) < 0.5

fn food(end) = [(1.5, 1.5), (23.5, 15.5)][end] * block
fn at_food(end) = distance(position, food(end)) < 0.45 * block

// The smell of each food seeps along the passages, and is strongest by the shortest way.
substrate smell[2] {
  blur box: 7
  decay 0.002
  if at_food(kind) { smell[kind] = 1 }
}

substrate trail { blur box: 3; decay 0.2 }
substrate crowd { decay 0.1 }

species mold {
  count: density * size.x * size.y
  var goal = floor(random(2))

  // Mostly it follows the others, and now and then its nose. It shuttles from one food to the other.
  let sniffs = chance(appetite)
  steer if sniffs then smell[goal] else trail, distance: 0.3 * block, spread: 40deg, turn: 30deg
  forward random(0.05, 0.15) * block
  if at_food(goal) { goal = 1 - goal }
  deposit trail, 1
  deposit crowd, 1
}

render {
  size: 900x612
  frames: 150
  every: 12
  draw crowd / (crowd + 25), levels: 0..1, palette: [#04050a, #5a3a0c, #e0a016, #fff2b0]
  glow 8, strength: 0.9
  draw walls, color: #1c2740, smooth: false
  draw at_food(0) or at_food(1), color: #ff5a48, blend: over
}
