// Two hunters live on one prey. They differ only in how soon they die, and the frailer one loses ground.
// It has died out by step 1,000: try `--every 9 --plot counts.png`.
param reach = 3 in 1..12
param eat = 0.25 in 0..1
param birth = 0.12 in 0..0.2
param hardy_death = 0.17 in 0..0.4
param frail_death = 0.2 in 0..0.4

world { size: 480x480 }

species prey { count: 10_000; color: #1c4468; wander 1.5 }
species hardy { count: 60; color: #ff8a3c; wander 1.5 }
species frail { count: 60; color: #6ff0ff; wander 1.5 }

react hardy + prey -> hardy + hardy, range: reach, chance: eat
react frail + prey -> frail + frail, range: reach, chance: eat
react prey -> prey + prey, chance: birth
react prey + prey -> prey, range: 2, chance: 0.04   // Crowding
react hardy -> nothing, chance: hardy_death
react frail -> nothing, chance: frail_death

render {
  size: 540x540
  frames: 120
  every: 5
  background: #04060c
  draw prey, radius: 0.9
  draw [hardy, frail], radius: 1.4
}
