import { setTimeout as delay } from 'node:timers/promises'
import { BadRecording, type Captured } from '../../../src/gateways/dis/captures/datagram.js'
import { readPdus } from '../../../src/gateways/dis/pdu/decode.js'
import { openNetwork, type NetworkOptions } from '../../../src/gateways/dis/udp.js'
import { textOf } from '../../../src/gateways/udp.js'
import { isLoopback } from '../../../src/platform/node/ports.js'
import { counted, warn } from '../../terminal/printable.js'
import { withRecording } from './files.js'

/** For a file that has no times. */
const PAUSE_MS = 1
/** Datagrams sent without a pause. A receiver's buffer holds few more. */
const MAX_BURST = 64

function* separately(bytes: Uint8Array): Generator<Captured> {
  let ms = 0
  for (const reading of readPdus(bytes)) {
    if (reading.kind === 'damaged') throw new BadRecording(`at byte ${reading.at}, ${reading.problem}`)
    yield { ms: (ms += PAUSE_MS), bytes: bytes.subarray(reading.at, reading.end) }
  }
}

export function replay(file: string, options: Omit<NetworkOptions, 'warn'>, speed: number): Promise<void> {
  return withRecording(file, async ({ isTimed, datagrams }) => {
    const isLocal = options.targets.every(({ host }) => isLoopback(host))
    const listen = { host: isLocal ? '127.0.0.1' : '0.0.0.0', port: 0 }
    const network = await openNetwork({ ...options, listen, warn })
    let count = 0
    let startMs: number | undefined
    try {
      for (const { ms, bytes } of isTimed ? datagrams : separately([...datagrams][0].bytes)) {
        const waitMs = (startMs ??= performance.now() - ms / speed) + ms / speed - performance.now()
        if (waitMs >= 1 || count % MAX_BURST === 0) await delay(Math.max(0, Math.min(waitMs, 2 ** 31 - 1)))
        network.send(bytes)
        count++
      }
    } finally {
      await network.close()
    }
    if (count === 0) throw new BadRecording('it holds no DIS')
    console.log(`Sent ${counted(count, 'datagram')} to ${options.targets.map(textOf).join(' and ')}.`)
  })
}
