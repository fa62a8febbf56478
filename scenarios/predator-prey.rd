// Predator and prey, with the numbers of Phillip Compeau's course Programming for Lovers.
// The hares boom, the foxes follow, and the hares crash. Add `--plot counts.png` to see the curves.
param reach = 28 in 5..60
param catch = 0.1 in 0..1
param birth = 0.026 in 0..0.05
param death = 0.026 in 0..0.1

world { size: 800x600 }

species hare { count: 50; color: #5ce8c0; radius: 4.5; wander 1 }
species fox { count: 50; wander 1; var age = 0; age += 1 }

react fox + hare -> fox + fox, range: reach, chance: catch, every: 5
react hare -> hare + hare, chance: birth, every: 5, place: anywhere()
react fox -> nothing, chance: death, every: 5

render {
  frames: 201
  every: 5
  background: #060a10
  // Cubs are bright and old foxes dim, which shows the way that the hunt has gone.
  draw fox, color: palette([#fff0b0, #ff8a3c, #d02848, #401848], age / 260), radius: 6
  draw hare
}
