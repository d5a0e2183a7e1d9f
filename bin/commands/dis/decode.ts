import { once } from 'node:events'
import { ignore } from '../../../src/async/signals.js'
import { BadRecording } from '../../../src/gateways/dis/captures/datagram.js'
import { geodeticOf } from '../../../src/gateways/dis/earth.js'
import { readPdus } from '../../../src/gateways/dis/pdu/decode.js'
import * as pdu from '../../../src/gateways/dis/pdu/types.js'
import { outputClosed } from '../../terminal/output.js'
import { printable, safeJson, warn } from '../../terminal/printable.js'
import { withRecording } from './files.js'

const NAMES: Record<number, string> = {
  [pdu.ENTITY_STATE]: 'Entity State',
  [pdu.FIRE]: 'Fire',
  [pdu.DETONATION]: 'Detonation',
  [pdu.COLLISION]: 'Collision',
  [pdu.COMMENT]: 'Comment',
  [pdu.SIGNAL]: 'Signal',
  [pdu.ENTITY_UPDATE]: 'Entity State Update'
}

interface Notes {
  seconds?: number
  damaged?: string
}

function jsonOf(one: pdu.Pdu | pdu.Unknown, notes: Notes): string {
  return safeJson({ ...one, ...('records' in one && { parts: one.records.length }), ...notes })
}

function lineOf(one: pdu.Pdu | pdu.Unknown, { seconds, damaged }: Notes): string {
  const place = 'location' in one && geodeticOf(one.location)
  const words = [
    seconds !== undefined && `${seconds.toFixed(3)} s`,
    `${NAMES[one.type] ?? `type ${one.type}`} (version ${one.version}, exercise ${one.exercise})`,
    one.entity && pdu.keyOf(one.entity),
    'marking' in one && JSON.stringify(one.marking),
    'text' in one && JSON.stringify(one.text),
    'location' in one &&
      (place
        ? `at ${place[0].toFixed(6)}°, ${place[1].toFixed(6)}°, ${place[2].toFixed(1)} m`
        : `at ${one.location.join(', ')}`),
    'records' in one && one.records.length > 0 && `${one.records.length} parts`,
    damaged
  ]
  return printable(words.filter(Boolean).join('  '))
}

/** Lists PDUs until the file is damaged, and fails there. A damaged PDU in an intact recording is only flagged. */
export function decode(file: string, asJson: boolean): Promise<void> {
  return withRecording(file, async ({ isTimed, datagrams }) => {
    let startMs: number | undefined
    for (const { ms, bytes } of datagrams) {
      startMs ??= ms
      const seconds = isTimed ? Number(((ms - startMs) / 1000).toFixed(6)) : undefined
      for (const reading of readPdus(bytes)) {
        if (outputClosed.aborted) return
        const isDamaged = reading.kind === 'damaged'
        if (isDamaged && !isTimed) throw new BadRecording(`at byte ${reading.at}, ${reading.problem}`)
        const one = isDamaged ? reading.head : reading.pdu
        const notes = { seconds, damaged: isDamaged ? reading.problem : undefined }
        if (!one) warn(`${file}: at ${seconds} s and byte ${reading.at} of a datagram, ${notes.damaged}`)
        else if (!process.stdout.write(`${(asJson ? jsonOf : lineOf)(one, notes)}\n`))
          await once(process.stdout, 'drain').catch(ignore)
      }
    }
    if (startMs === undefined) throw new BadRecording('it holds no DIS')
  })
}
