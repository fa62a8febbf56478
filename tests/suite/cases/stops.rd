=== variable
species ant {
  count: 100
  var energy = 1
  energy = 1 / (3 - step)
//^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 3, `energy = 1 / (3 - step)` gives a value that is not finite
}

=== one-particle-of-many
species ant {
  count: 5000
  var number = index
  forward sqrt(abs(number - 4321) + 1 - step)
//^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 2, `forward sqrt(abs(number - 4321) + 1 - step)` gives a value that is not finite
}

=== earliest-rule-of-the-earliest-step
species ant {
  count: 100
  var number = index
  if step == 5 { heading = 1deg / (number - 7) }
  if step == 4 { accelerate (log(99 - number), 0) }
//               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 4, `accelerate (log(99 - number), 0)` gives a value that is not finite
  if step == 4 { move (1 / number, 0) }
}

=== overflow-of-a-substrate
world { size: 5x5 }
substrate s {
  start: 10
  s = s * s
//^^^^^^^^^ stop: at step 5, `s = s * s` gives a value that is not finite
}

=== overflow-of-deposits
world { size: 1x1 }
substrate s { }
species ant { count: 10; deposit s, 1e37 }
//                       ^^^^^^^^^^^^^^^ stop: at step 3, `deposit s, 1e37` gives a value that is not finite

=== index
param speeds = [1, 2, 3]
species ant { count: 1; forward speeds[step] }
//                                     ^^^^ stop: at step 3, the index `step` is out of range

=== starting-value
species ant { count: 10; var share = 1 / index }
//                                   ^^^^^^^^^ stop: at the start, `1 / index` gives a value that is not finite

=== start-of-a-substrate
world { size: 4x4 }
substrate s { start: sqrt(position.x - 1) }
//                   ^^^^^^^^^^^^^^^^^^^^ stop: at the start, `sqrt(position.x - 1)` gives a value that is not finite

=== memory
var growth = 1e10, next: growth * 1e10
//                       ^^^^^^^^^^^^^ stop: at step 2, `growth * 1e10` gives a value that is not finite
measure m = growth

=== term-of-a-sum
species ant { count: 3; var number = index }
measure m = sum(1 / number, over: ant)
//              ^^^^^^^^^^ stop: at step 10, `1 / number` gives a value that is not finite

=== a-measure-alone-may-be-infinite
measure m = 1 / (10 - step)

=== angle-of-nan
species ant { count: 1; heading = angle((0, sqrt(2 - step))) }
//                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 3, `heading = angle((0, sqrt(2 - step)))` gives a value that is not finite

=== sensor
world { size: 8x8 }
substrate s { }
species ant { count: 1; steer log(s), distance: 2, spread: 30deg, turn: 30deg }
//                            ^^^^^^ stop: at step 0, `log(s)` gives a value that is not finite

=== share-that-changes
world { size: 4x4 }
substrate s { start: 1; decay step / 4 }
//                            ^^^^^^^^ stop: at step 5, the share that `decay` removes must be between 0 and 1

=== diffusion-that-turns-negative
world { size: 4x4 }
substrate s { start: position.x; diffuse 0.1 - min(step, 4) / 20 }
//                                       ^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 3, the `D` of `diffuse` must be zero or more

=== nan-through-min-and-max
species ant {
  count: 1
  var level = -1
  level = max(0, min(1, sqrt(level)))
//^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ stop: at step 0, `level = max(0, min(1, sqrt(level)))` gives a value that is not finite
}

=== untaken-sides-cannot-stop
param speeds = [1, 2, 3]
species ant {
  count: 10
  var number = index
  if number > 0 { forward 1 / number }
  if number < 3 and speeds[number] > 1 { forward if step < 3 then speeds[step] else 0 }
}
species absent { forward 1 / (step - 2) }

=== those-that-left-cannot-stop
world { size: 4x4; edges: absorb }
species ant { count: 10; var level = 1; move (5, 0); level = 1 / (level - 1) }
