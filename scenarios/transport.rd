// A mould in a dish joins scattered oat flakes into a transport network.
param side = 400 in 128..1024
param oats = 24 in 3..100
param nourishment = 60 in 0..400
param crowding = 0.06 in 0.02..0.3

world { size: (side, side); edges: bounce }

wall distance(position, center) > 0.49 * side

substrate trail { blur box: 3; decay 0.1 }
substrate crowd { decay 0.05 }

// Each flake gives off what the mould follows, and so pins the veins that cross it.
species oat {
  count: oats
  position: center + 0.44 * side * sqrt((index + 0.5) / oats) * direction(index * 137.5deg + random(40deg))
  deposit trail, nourishment, radius: 4
}

species mold {
  count: crowding * side * side
  exclusive: true
  steer trail, distance: 9, spread: 45deg, turn: 45deg
  forward 1
  if blocked { heading = random(360deg) } else { deposit trail, 1 }
  deposit crowd, 1
}

render {
  size: 800x800
  frames: 150
  every: 12
  draw crowd, levels: 0..20, palette: [#04070a, #0d4a4a, #52c78c, #f2ffc8]
  glow 8, strength: 0.7
  draw walls, color: #10161f
  draw oat, color: #ff8a50, radius: 4
}
