// Localized attraction and repulsion: a pull from close by and a push from further off break a gas into even drops.
param motes = 5000 in 1000..20_000
param near = 18 in 5..30
param far = 45 in 30..80
param attract = 0.6 in 0..2
param repel = 0.08 in 0..0.3

world { size: 480x480 }

species mote { count: motes; friction: 0.3; radius: 1.4 }

force on: mote, from: mote, range: near, pull: 0.5 * tent(r / near, attract)
force on: mote, from: mote, range: far, pull: -repel * (1 - r / far)

render {
  frames: 100
  every: 3
  background: #08080f
  draw mote, color: palette(plasma, 0.2 + count(over: mote, range: 12) / 40)
}
