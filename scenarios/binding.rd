// Reversible binding. Drops of ligand spread into a sea of receptors, and a ring of complex lights up round each.
param each = 24_000 in 500..100_000
param drops = 6 in 1..20
param bind = 1 in 0.01..10
param unbind = 0.03 in 0..0.2

world { size: 480x480 }

// The drops lie on a spiral, and the outer ones are smaller.
fn drop(n) = in_disc(center + 88 * sqrt(n) * direction(137.5deg * n), 12)

species ligand { count: each; position: drop(floor(drops * random()^1.6)); color: #d01860; diffuse 3 }
species receptor { count: each; color: #1c48c0; diffuse 3 }
species complex { color: #ffc060; diffuse 0.3 }

react ligand + receptor -> complex, range: 2, rate: bind
react complex -> ligand + receptor, rate: unbind

// Free and bound together, which never changes.
measure all_ligand = count(over: [ligand, complex])

render {
  size: 540x540
  frames: 80
  every: 2
  background: #04050a
  draw [ligand, receptor], radius: 0.5
  draw complex, radius: 0.7, blend: add
  glow 10
}
