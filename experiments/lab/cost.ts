// What a peer in a town costs its machine, with headers, DHT and all.
import { check, note } from './score.js'
import { described, openVorldTown } from './town.js'

const town = await openVorldTown(Number(process.env.USERS ?? 40))
const figures = await town.walk()
await town.close()
note(described(figures))
check(figures.up <= 8000, 'a peer sends at most 8 kB/s')
check(figures.core <= 0.03, 'a peer takes at most 3% of a core')
