// Reversible binding. Two clouds diffuse into each other, and a band of complex forms where they meet.
param each = 6000 in 500..50_000
param bind = 1 in 0.01..10
param unbind = 0.01 in 0..0.2

world { size: 480x320; edges: bounce }

species ligand { count: each; position: in_rect((0, 0), (240, 320)); color: #3fa7ff; diffuse 8 }
species receptor { count: each; position: in_rect((240, 0), size); color: #ff5a7a; diffuse 8 }
species complex { color: #fff3b0; radius: 2; diffuse 0.5 }

react ligand + receptor -> complex, range: 2, rate: bind
react complex -> ligand + receptor, rate: unbind

// Free and bound together, which never changes.
measure all_ligand = count(over: [ligand, complex])

render { frames: 80; every: 10; background: #0b0d14; draw [ligand, receptor], radius: 1.1; draw complex }
