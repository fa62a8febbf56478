// A flame in a block of patchy fuel. Only what burns and its embers are drawn, so the front is seen as a surface.
param side = 100 in 40..250
param catching = 0.3 in 0.05..1
param cooling = 0.12 in 0.02..0.5

world { size: (side, side, side); edges: bounce }

species fuel { count: 0.15 * side^3; var dryness = smoothstep(-0.3, 0.5, noise(position, scale: 20)) }
species flame { count: 30; position: in_disc(center, 4) }
species ember { var age = 0; age += 1; if age > 60 { die } }

react flame + fuel -> flame + flame, range: 2.4, rate: catching * second.dryness
react flame -> ember, rate: cooling

measure radius = mean(distance(position, center), over: flame)

render {
  size: 640x640
  frames: 60
  background: #06040a
  camera yaw: 20deg + 70deg * progress, distance: 2.2 * side
  draw flame, color: #ffd98a, radius: 0.55
  draw ember, color: palette(inferno, 0.75 - age / 80), radius: 0.7
  glow 4, strength: 0.5
}
