// An ant colony. Searchers lay a trail home and follow the trail to food; carriers do the reverse.
param side = 400 in 128..800
param ants = 3000 in 100..20_000
param heap = 6 in 1..50   // Food in each cell of a pile.
param marking = 1 in 0..1   // 0 leaves no trails.

world { size: (side, side); edges: bounce }

fn within(x, y, radius) = distance(position, (x, y) * side) < radius * side
fn nest() = within(0.5, 0.5, 0.03)

wall within(0.66, 0.36, 0.06) or within(0.3, 0.52, 0.05) or within(0.55, 0.72, 0.045)

substrate food {
  start: if within(0.85, 0.17, 0.04) or within(0.12, 0.62, 0.04) or within(0.7, 0.88, 0.04) or
    within(0.28, 0.2, 0.03) then heap else 0
}
substrate to_home { diffuse 0.1; decay 0.01 }
substrate to_food { diffuse 0.1; decay 0.02 }

species ant {
  count: ants
  position: in_disc(center, 0.03 * side)
  var load = 0
  var delivered = 0
  // Marks weaken on the way, so each trail grows stronger toward the place that it came from.
  var mark = marking

  // The nest and the food outweigh any trail, and a searcher ignores one that has gone faint.
  if load > 0 {
    steer to_home + (if nest() then 1000 else 0), distance: 8, spread: 35deg, turn: 25deg
    deposit to_food, mark
  } else {
    steer max(to_food, 0.01) + 1000 * food, distance: 8, spread: 35deg, turn: 25deg
    deposit to_home, mark
    load = take(food, 1)
    if load > 0 { heading += 180deg; mark = marking }
  }
  if nest() {
    if load > 0 { delivered += load; load = 0; heading += 180deg }
    mark = marking
  }
  mark *= 1 - 10 / side
  heading += 14deg * normal()
  forward 1.5
}

measure left = sum(food)
measure carried = sum(load, over: ant)
measure stored = sum(delivered, over: ant)

render {
  size: 800x800
  frames: 160
  every: 5
  background: #06070c
  draw to_home^0.4, levels: 0..2.5, gamma: 1.2, color: #3070ff
  draw to_food^0.4, levels: 0..1.5, gamma: 1.2, color: #ff6a20
  draw food, levels: 0..heap, color: #7be060
  draw nest(), color: #8a6a48, blend: over
  draw walls, color: #2a2e3a
  draw ant, color: if load > 0 then #ffe9a0 else #8fb4e8, radius: 0.55
}
