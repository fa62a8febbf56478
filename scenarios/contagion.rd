// An infection that travels by trail. The sick lay a taint that infects whoever crosses it, and weave a finer web.
param side = 640 in 128..1024
param virulence = 0.04 in 0..0.2

world { size: (side, side) }

substrate trail { blur box: 3; decay 0.15 }
substrate taint { blur box: 3; decay 0.15 }
substrate crowd[2] { decay 0.2 }

species mold {
  count: side * side
  var sick = distance(position, center) < 8
  if sick {
    steer taint / (taint + 4)^2, distance: 5, spread: 40deg, turn: 20deg
    forward 1
    deposit taint, 1
    deposit crowd[1], 1
  } else {
    steer trail, distance: 14, spread: 25deg, turn: 25deg
    forward 1.5
    deposit trail, 1
    deposit crowd[0], 1
    sick = chance(virulence * min(taint, 10))
    if chance(0.02) and not sick { position = anywhere() }
  }
}

measure infected = count(over: mold, where: sick)

render {
  frames: 90
  every: 3
  draw crowd[kind] / (crowd[kind] + 12), levels: 0.05..0.85, color: [#58c8ff, #ff5230][kind]
  glow 10, strength: 0.6
}
