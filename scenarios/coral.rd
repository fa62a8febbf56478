// Gray-Scott chemistry: a ring of `coral` feeds on `food`, and buds into folds.
param feed = 0.0545 in 0.02..0.07
param kill = 0.062 in 0.055..0.066

world { size: 480x480 }

substrate food {
  start: 1
  diffuse 0.24
  food += feed * (1 - food) - food * coral^2
}

substrate coral {
  start: if abs(distance(position, center) - 70) < 5 then random(0.9) else 0
  diffuse 0.12
  coral += food * coral^2 - (feed + kill) * coral
}

render {
  frames: 120
  every: 85
  // The slope toward a lamp at the top left lifts the folds into relief.
  let slope = sample(coral, position + (1, 1)) - sample(coral, position - (1, 1))
  draw coral + 0.9 * slope, levels: -0.08..0.46, palette: [#010812, #062438, #0c5a6b, #d9534f, #ff9e6d, #fff3d6]
}
