import { bridge } from '../../../src/gateways/dis/bridge.js'
import type { Gateway, GatewaySettings, Tally } from '../../../src/gateways/dis/gateway.js'
import { openNetwork, type NetworkOptions } from '../../../src/gateways/dis/udp.js'
import { textOf } from '../../../src/gateways/udp.js'
import type { EnterOptions } from '../../../src/index.js'
import { runPeer, type Extras } from '../../peer/run.js'
import { warn } from '../../terminal/printable.js'

const WATCH_MS = 1000
/** Counts that keep changing are printed at most this often. */
const REPORT_MS = 10_000
const SKIPPED: Partial<Record<keyof Tally, string>> = {
  unknown: 'of other types',
  damaged: 'damaged',
  otherExercise: 'of other exercises',
  overtaken: 'overtaken',
  unintroduced: 'updates of unknown entities',
  unplaced: 'with no place on the map',
  surplus: 'over a limit'
}

function summaryOf({ status, tally, unknownTypes }: Gateway): string {
  const { entities, shown, exported, isStandingBy } = status
  const types = ` (${[...unknownTypes.keys()].sort((a, b) => a - b).join(', ')})`
  const skipped = (Object.keys(SKIPPED) as Array<keyof Tally>)
    .filter(reason => tally[reason] > 0)
    .map(reason => `${tally[reason]} ${SKIPPED[reason]}${reason === 'unknown' ? types : ''}`)
  return (
    `DIS: ${entities} entities in, ${isStandingBy ? 'shown by another gateway' : `${shown} near someone`}; ${exported} out. ` +
    `PDUs: ${tally.taken} taken, ${tally.sent} sent${skipped.length > 0 ? `; skipped ${skipped.join(', ')}` : ''}.`
  )
}

function report(gateway: Gateway, tell: (text: string) => void, signal: AbortSignal): void {
  let told = { hasOrigin: false, summary: summaryOf(gateway), atMs: -Infinity }
  let warned = 0
  const timer = setInterval(() => {
    const [{ origin }, summary, atMs] = [gateway.status, summaryOf(gateway), performance.now()]
    if (!told.hasOrigin && Array.isArray(origin))
      tell(`DIS: the origin is ${origin.map((part, index) => Number(part.toFixed(index < 2 ? 8 : 3))).join()}.`)
    told.hasOrigin = origin !== undefined
    for (const warning of [...gateway.warnings].slice(warned)) tell(`DIS: ${warning}`)
    warned = gateway.warnings.size
    if (summary === told.summary || atMs - told.atMs < REPORT_MS) return
    told = { ...told, summary, atMs }
    tell(summary)
  }, WATCH_MS)
  signal.addEventListener('abort', () => {
    clearInterval(timer)
    tell(summaryOf(gateway))
  })
}

export async function runGateway(
  options: EnterOptions,
  extras: Extras,
  networkOptions: Omit<NetworkOptions, 'warn'>,
  settings: GatewaySettings
): Promise<void> {
  const network = await openNetwork({ ...networkOptions, warn })
  await runPeer(options, extras, (entered, tell, signal) => {
    report(bridge(entered, network, settings, signal), tell, signal)
    tell(
      `DIS: listening on ${textOf(network.address)}, and sending to ${networkOptions.targets.map(textOf).join(' and ')}.`
    )
    if (!settings.origin)
      tell('DIS: nothing is sent until an entity is heard, or --origin says where on Earth the world is.')
  })
  await network.close()
}
