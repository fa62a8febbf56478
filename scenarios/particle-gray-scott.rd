// Gray-Scott chemistry, one molecule at a time: a slow activator feeds on quick fuel, and its waste turns back to fuel.
// The activator gathers in spots, which starve their surroundings and bud off others.
param molecules = 5000 in 2000..50_000
param reach = 2 in 1..6
param convert = 0.5 in 0..1
param kill = 0.04 in 0..0.2
param feed = 0.06 in 0..0.2

world { size: 360x360 }

// Where the activator has lately been, for the picture alone.
substrate warmth { blur box: 3; decay 0.08 }

species fuel { count: molecules; wander 4 }
species activator { count: 100; position: in_disc(center, 40); wander 1; deposit warmth, 1 }
species waste { wander 4 }

react activator + fuel -> activator + activator, range: reach, chance: convert
react activator -> waste, chance: kill
react waste -> fuel, chance: feed

render {
  size: 540x540
  frames: 90
  every: 12
  draw warmth, levels: 0..1.2, palette: inferno
  draw fuel, color: #3f7fd0, radius: 0.5
  draw activator, color: #fff0c0, radius: 0.5
}
