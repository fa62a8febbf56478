// The Primordial Particle System of Schmickl, Stefanec and Crailsheim. One rule for turning makes cells that divide.
param alpha = 180deg in -180deg..180deg
param beta = 17deg in -60deg..60deg
param density = 0.105 in 0.04..0.12

world { size: 200x200 }

species mote {
  count: density * size.x * size.y
  var crowd = 0
  crowd = count(over: mote, range: 5)
  let right = count(over: mote, range: 5, where: dot(offset, direction(heading + 90deg)) > 0)
  heading += alpha + beta * crowd * sign(2 * right - crowd)
  forward 0.67
}

// An even number of steps a frame hides the half turn that each mote makes every step.
render {
  size: 540x540
  frames: 120
  every: 16
  zoom: 1.3
  background: #03080a
  draw mote, color: palette([#14565a, #1f8a80, #3d9bff, #ff4fd0, #ffe45e], crowd / 32), radius: 0.3 + crowd / 70
  glow 4, strength: 1
}
