// What a peer in a town costs its machine, with headers, DHT and all.
import { check, note } from './score.js'
import { described, openVorldTown, simulatedTown } from './town.js'

const users = Number(process.env.USERS ?? 40)
const town = await openVorldTown(users)
const figures = await town.walk()
await town.close()
note(described(figures))
check(figures.up <= 8000, 'a peer sends at most 8 kB/s')
check(figures.core <= 0.03, 'a peer takes at most 3% of a core')
const predicted = simulatedTown(users).up
note(`the simulator predicts ${Math.round(predicted)} B/s, for ${Math.round(figures.up)}`)
check(Math.abs(predicted / figures.up - 1) <= 0.1, 'the simulator predicts the upload within 10%')
