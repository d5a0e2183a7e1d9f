import { once } from 'node:events'
import { createWriteStream } from 'node:fs'
import { extname } from 'node:path'
import { finished } from 'node:stream/promises'
import { LOG_HEAD, logLineOf } from '../../../src/gateways/dis/captures/log.js'
import { PCAP_HEAD, pcapRecordOf } from '../../../src/gateways/dis/captures/pcap.js'
import { openNetwork, type NetworkOptions } from '../../../src/gateways/dis/udp.js'
import { textOf } from '../../../src/gateways/udp.js'
import { counted, printable, warn } from '../../terminal/printable.js'
import { stopOnSignals } from '../../terminal/signals.js'
import { UsageError } from '../../terminal/usage-error.js'

export async function record(file: string, options: Omit<NetworkOptions, 'warn'>, seconds?: number): Promise<void> {
  const ending = extname(file).toLowerCase()
  if (ending !== '.pcap' && ending !== '.dislog') throw new UsageError(`${file} must end in .pcap or .dislog`)
  const network = await openNetwork({ ...options, warn })
  const output = createWriteStream(file, { flags: 'wx' })
  await once(output, 'open').catch(({ code }: NodeJS.ErrnoException) => {
    throw new UsageError(code === 'EEXIST' ? `${file} exists already` : `${file} cannot be written (${code})`)
  })
  const [stop, written] = [stopOnSignals(), finished(output)]
  const to = { host: options.targets.at(0)?.host ?? network.address.host, port: network.address.port }
  let count = 0
  let startMs: number | undefined
  output.write(ending === '.pcap' ? PCAP_HEAD : LOG_HEAD)
  const stopListening = network.listen((bytes, from) => {
    const ms = performance.timeOrigin + performance.now()
    if (bytes.length === 0) return
    count++
    output.write(
      ending === '.pcap' ? pcapRecordOf({ ms, bytes }, from, to) : logLineOf({ ms: ms - (startMs ??= ms), bytes })
    )
  })
  console.log(`Recording ${textOf(to)}. Ctrl-C ends it.`)
  if (seconds !== undefined) setTimeout(() => stop.abort(), 1000 * seconds)
  void once(stop.signal, 'abort').then(() => {
    stopListening()
    output.end()
  })
  await written.catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`${file} cannot be written any further (${code}); it holds what came before`)
  })
  console.log(printable(`Wrote ${counted(count, 'datagram')} to ${file}.`))
}
