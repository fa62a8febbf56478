// A logo that dissolves in its own colours. Try your own: --set 'logo="mine.png"'.
param logo = "logo.png"
param grains = 250_000 in 10_000..2_000_000
param wind = 1.6 in 0..4

world { size: 640x480 }

substrate ink { start: transparent; decay 0.2 }

species grain {
  count: grains
  position: in_image(logo)
  var tint = image_color(logo)
  // A ragged front sweeps in from the right, and lets the grains go.
  var release = 20 + 0.45 * (0.85 * size.x - position.x) + 30 * noise(position, scale: 40) + 25 * random()
  var weight = random(0.3, 1)

  let loose = smoothstep(0, 40, step - release)
  let eddy = rotate(uphill(noise(position, step / 150, scale: 70), distance: 2, sensors: 4), 90deg)
  move loose * wind * weight * ((0.6, -0.25) + 50 * eddy)
  deposit ink, tint * (19_000 / grains)
}

render { frames: 110; every: 2; skip: 10; background: #07070f; draw ink }
