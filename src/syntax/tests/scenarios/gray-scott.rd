param side = 1024
param feed = 0.037
param kill = 0.06

world { size: (side, side) }

fn seeded(p) = abs(p.x % 64 - 32) < 8 and abs(p.y % 64 - 32) < 8

substrate u {
  start: if seeded(position) then 0.5 else 1
  u += 0.2097 * laplacian(u) - u * v * v + feed * (1 - u)
}

substrate v {
  start: if seeded(position) then 0.25 else 0
  v += 0.105 * laplacian(v) + u * v * v - (feed + kill) * v
}

measure mean_v = mean(v)
