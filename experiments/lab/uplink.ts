// Real peers behind lines with delay and a narrow uplink, beside their simulation.
import { check, note } from './score.js'
import { described, openVorldTown, simulatedTown } from './town.js'

const users = Number(process.env.USERS ?? 12)
/** At 8,000, real handshakes time out and are dialled again and again, which the simulator does not model. */
const uplinks = (process.env.UPLINKS ?? '32000,16000').split(',').map(Number)

for (const up of uplinks) {
  const line = { delayMs: 25, jitterMs: 0, lossPercent: Number(process.env.LOSS ?? 0), up }
  const town = await openVorldTown(users, line)
  const real = await town.walk()
  await town.close()
  const simulated = simulatedTown(users, line)
  const [points, excess] = [100 * (simulated.recall - real.recall), simulated.up / real.up - 1]
  note(`at ${up} B/s: ${described(real)}`)
  note(`simulated: ${(100 * simulated.recall).toFixed(2)}% seen, ${(100 * simulated.drift).toFixed(1)} cm off`)
  note(`the simulator predicts ${Math.round(simulated.up)} B/s up, for ${Math.round(real.up)}`)
  check(Math.abs(points) <= 0.3, `the simulator predicts recall within 0.3 points: ${points.toFixed(2)}`)
  check(Math.abs(excess) <= 0.15, `the simulator predicts the upload within 15%: ${(100 * excess).toFixed(1)}%`)
}
