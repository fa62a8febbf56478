// Ribbons of ink, carried by a gusty stream round a few posts.
param height = 280 in 64..600
param speed = 2 in 0.5..4
param gusts = 0.06 in 0..0.2

world { size: (2 * height, height); edges: absorb }

let posts = [(0.4, 0.48), (0.8, 0.27), (0.9, 0.72), (1.3, 0.46), (1.65, 0.72)] * height
let girth = 0.065 * height

wall min([distance(position, posts[i]) for i in 0..5]) < girth

// An ideal stream, with each post's own part added to it.
fn detour(away) = girth^2 / dot(away, away) * direction(2 * angle(away))
substrate stream { start: (1, 0) - sum([detour(position - posts[i]) for i in 0..5]) }

// Gusts run along the contours of `swirl`, so they do not pile the ink up. They die away toward posts and edges.
fn inland(p) = min(p.x, p.y, size.x - p.x, size.y - p.y)
substrate open { start: smoothstep(0, height / 6, min(distance_to(walls), inland(position))) }
let blown = (0.9 * speed * step, 0)
substrate swirl { swirl = gusts * height * open * noise(position - blown, step / 400, scale: height / 5) }

let dyes = [#6a4cff, #1fb6ff, #7dffe0, #fff0b0, #ff9a2e, #f0426b, #b03cd0]
substrate ink {
  start: transparent
  advect speed * (stream + rotate(uphill(swirl, distance: 1, sensors: 4), 90deg) * 2)
  let lane = 9 * position.y / height
  let dye = if abs(fract(lane) - 0.5) < 0.25 then palette(dyes, floor(lane) / 8) else transparent
  if position.x < 2 * speed { ink = dye }
}

render { size: 1120x560; frames: 120; every: 4; background: #06070c; draw ink; draw walls, color: #3a4054, blend: over }
