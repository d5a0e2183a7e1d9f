// A team whose lanes are message ports. A run never yields to its event loop, so a thread waits on shared memory.
import { MessageChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads'
import type { Lane, Team } from './team.js'

/** What one thread is handed. Ports are by the rank at their far end, with a hole for its own. */
export interface Seat {
  rank: number
  /** By rank, a count of the messages sent to it. */
  bells: Int32Array
  mail: MessagePort[]
  figures: MessagePort[]
}

export function seatsFor(size: number): Seat[] {
  const bells = new Int32Array(new SharedArrayBuffer(4 * size))
  const seats = Array.from({ length: size }, (_, rank): Seat => ({ rank, bells, mail: [], figures: [] }))
  for (const a of seats) {
    for (const b of seats.slice(0, a.rank)) {
      for (const lane of ['mail', 'figures'] as const) {
        const { port1, port2 } = new MessageChannel()
        a[lane][b.rank] = port1
        b[lane][a.rank] = port2
      }
    }
  }
  return seats
}

export function teamAt({ rank, bells, mail, figures }: Seat): Team {
  const laneOver = (ports: MessagePort[]): Lane => ({
    send(to, value) {
      ports[to].postMessage(value)
      Atomics.add(bells, to, 1)
      Atomics.notify(bells, to)
    },
    receive(from) {
      for (;;) {
        const rung = Atomics.load(bells, rank)
        const received = receiveMessageOnPort(ports[from])
        if (received) return received.message as unknown
        Atomics.wait(bells, rank, rung)
      }
    }
  })
  const others = [...bells.keys()].filter(other => other !== rank)
  return { rank, size: bells.length, others, mail: laneOver(mail), figures: laneOver(figures) }
}
