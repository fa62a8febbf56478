// Conway's Game of Life. Living cells glow, and cool like embers when they die.
param density = 0.35 in 0.05..0.7
param cooling = 0.03 in 0.005..0.3

world { size: 180x180 }

substrate alive {
  start: if distance(position, center) < 55 and chance(density) then 1 else 0
  let neighbours = around(alive)
  alive = if neighbours == 3 or (neighbours == 2 and alive == 1) then 1 else 0
}

substrate ember {
  decay cooling
  ember = max(ember, alive)
}

render {
  size: 720x720
  frames: 300
  fps: 20
  draw max(alive, 0.7 * ember), levels: 0..1, gamma: 1.2, palette: inferno, smooth: false
}
