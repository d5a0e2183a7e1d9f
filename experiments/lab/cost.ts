// What a peer in a town costs its machine, with headers, DHT and all.
import { check, note } from './score.js'
import { described, measureVorld } from './town.js'

const figures = await measureVorld(Number(process.env.USERS ?? 40))
note(described(figures))
check(figures.up <= 8000, 'a peer sends at most 8 kB/s')
check(figures.core <= 0.03, 'a peer takes at most 3% of a core')
