// `vorld recover`: the founder's peer enters the world, surveys what is left of its ledger, and may start it anew.
import type { World } from '../api/types.js'
import { visitWorld } from './visit.js'
import { VorldError } from '../api/errors.js'
import { nodePlatform } from '../platform/node/platform.js'
import type { RecoveryReport } from '../world/index.js'

export interface Recovery {
  world: World
  /** The recovery's own if there was one, since peers may come and go after the survey. */
  report: RecoveryReport
  isRecovered: boolean
}

/** Nothing is recovered unless `approve` agrees to what the survey found. */
export async function recoverLedger(
  source: { data: string; invite?: string },
  approve: (found: RecoveryReport) => Promise<boolean>
): Promise<Recovery> {
  const { data } = source
  // With an invite, entering would make the folder, and a new person in it.
  if (!(await nodePlatform.readPerson(data))) {
    throw new VorldError('bad-option', `The data folder ${data} is missing or holds no identity; name the founder's.`)
  }
  const { peer, calls } = await visitWorld(source)
  try {
    const { world } = peer
    if (peer.id.startsWith(`${world.founder}.`))
      throw new VorldError('data-in-use', 'The founder is running in another place. Stop that peer, and try again.')
    if (peer.id !== world.founder) {
      const lack = `Only the founder (${world.founder}) may recover this world's ledger, and ${data} does not hold that identity.`
      throw new VorldError('forbidden', lack)
    }
    const found = await calls.askKeeping<RecoveryReport>((keeping, now, done) => keeping.survey(now, done))
    if (!(await approve(found))) return { world, report: found, isRecovered: false }
    const report = await calls.askKeeping<RecoveryReport>((keeping, now, done) =>
      keeping.recover(now, Date.now(), done)
    )
    return { world, report, isRecovered: true }
  } finally {
    await peer.leave()
  }
}
