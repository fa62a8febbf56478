// Every stage of drawing at once. `effects.png` is its last frame:
// morphogen render effects.rd --depth 16 -o effects.png
world { size: 90x60 }
wall distance(position, center) < 8
substrate trail { blur gaussian: 5; decay 0.1; advect (0.3, 0.1) }
species mote { count: 60; velocity: direction(random(360deg)); deposit trail, 1 }
render {
  size: 121x79; frames: 8; view: center + (step, 0); zoom: 1 + progress / 4; background: #00102080
  draw trail, palette: magma
  draw walls
  draw mote, tail: -6 * velocity, blend: add, color: hsl(angle(velocity), 1, 0.6)
  afterglow 0.7
  glow 6
}
