// A clip of soft-edged dots in several colours, on a plain background.
world { size: 800x800 }

species mote[6] { count: 1500; friction: 0.25; radius: 1.6 }

let affinity = random_matrix(6)
force on: mote, from: mote, range: 44, pull: 0.12 * tent(r / 44, affinity[kind, other.kind])

render { frames: 120; background: #08080f }
