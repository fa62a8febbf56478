// Run 240 steps. Hares grow from 100 to over 100,000, foxes then wipe them out and starve, and the bones decay.
// On the way, pools grow and shrink under every kind of birth, death and contact.
// Another `scale` multiplies the populations and keeps their density.
param scale = 1

world { size: (round(900 * scale), 700) }

species hare { count: round(100 * scale); diffuse 2 }
species fox { var meals = 0; wander 2 }
species bone { diffuse 1 }

react hare -> hare + hare, rate: 0.065, place: anywhere()
react nothing -> fox, rate: 30 * scale, when: step >= 105 and step < 115
react fox + hare -> fox + fox, range: 4, chance: 0.5, once: true { first.meals += 1 }
react fox -> bone, chance: 0.08
react bone + bone -> nothing, range: 2, chance: 0.5
react bone -> nothing, rate: 0.1

measure meals = sum(meals, over: fox)
