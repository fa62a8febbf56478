// The Game of Life from a pattern file. These five cells settle into 116 at generation 1103.
param start = "r-pentomino.rle"
param board = 300x130   // Its six gliders miss everything on a torus of this size
param cooling = 0.004 in 0.001..0.3

world { size: board }

substrate alive {
  start: pattern(start)
  let neighbours = around(alive)
  alive = if neighbours == 3 or (neighbours == 2 and alive == 1) then 1 else 0
}

// Where life has been, for the picture alone.
substrate ash {
  decay cooling
  ash += 0.1 * alive * (1 - ash)
}

measure population = count(where: alive == 1)

render {
  size: 1200x520
  frames: 277
  every: 4
  // The camera starts close on the five cells.
  zoom: keyframes(progress, [0, 0.4], [5, 1])
  draw max(alive, 0.8 * ash), levels: 0..1, gamma: 0.7,
    palette: [#05060f, #1b2a6b, #8a3a9c, #ff8a4c, #fffbe6], smooth: false
}
