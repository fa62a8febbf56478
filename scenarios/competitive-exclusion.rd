// Two hunters live on one prey. They differ only in how soon they die, and the frailer one dies out.
param reach = 6 in 1..12
param eat = 0.1 in 0..1
param birth = 0.04 in 0..0.06
param hardy_death = 0.02 in 0..0.1
param frail_death = 0.03 in 0..0.1

world { size: 480x480 }

species prey { count: 1000; color: #4cc76a; wander 3 }
species hardy { count: 500; color: #ff7a45; wander 3 }
species frail { count: 500; color: #6fa8ff; wander 3 }

react hardy + prey -> hardy + hardy, range: reach, chance: eat
react frail + prey -> frail + frail, range: reach, chance: eat
react prey -> prey + prey, chance: birth
react hardy -> nothing, chance: hardy_death
react frail -> nothing, chance: frail_death

render { frames: 150; every: 4; background: #0b100c; draw all, radius: 2.2 }
