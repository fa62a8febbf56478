// Localized attraction and repulsion: a pull from close by and a push from further off break a gas into even drops.
param motes = 8000 in 1000..20_000
param near = 30 in 5..40
param far = 60 in 30..80
param attract = 0.15 in 0..2
param repel = 0.03 in 0..0.3

world { size: 480x480 }

species mote { count: motes; friction: 0.3 }

force on: mote, from: mote, range: near, pull: 0.5 * tent(r / near, attract)
force on: mote, from: mote, range: far, pull: -repel * (1 - r / far)

render {
  size: 540x540
  frames: 100
  every: 2
  zoom: 1 + 0.5 * smoothstep(0.2, 0.9, progress)
  background: #06040e
  draw mote, color: palette([#2a5cff, #30c8ff, #c03cd0, #ff6a4d, #ffe9a0], count(over: mote, range: 9) / 85),
    radius: 0.7, tail: -8 * velocity
  glow 10, strength: 0.8
}
