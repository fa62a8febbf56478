// A clip that is cheap enough to render 10,000 frames of.
world { size: 96x96 }

substrate trail { blur box: 3; decay 0.1 }

species ant { count: 300; wander 0.3; forward 1; deposit trail, 1 }
