// The distance to the nearest of some drifting seeds. Its ridges are their Voronoi diagram.
param side = 400 in 64..1024
param seeds = 50 in 2..1000

world { size: (side, side) }

species seed { count: seeds; velocity: random(0.3, 1) * direction(random(360deg)) }

substrate gap { gap = distance_to(count(over: seed) > 0) }

let spacing = side / sqrt(seeds)

render {
  size: 800x800
  frames: 120
  skip: 1
  draw gap / spacing, levels: 0..1, palette: [#fff0c0, #f08a48, #a02c6a, #301860, #080820]
  // The slope turns over at a ridge, so the curvature is strongly negative there.
  draw -laplacian(gap), levels: 0.3..1.6, color: #bfe8ff
}
