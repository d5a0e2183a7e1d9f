// What the gateways share of UDP over IPv4.
import type { Socket } from 'node:dgram'
import { once } from 'node:events'
import { VorldError } from '../api/errors.js'

export interface Endpoint {
  host: string
  port: number
}

export function textOf({ host, port }: Endpoint): string {
  return `${host}:${port}`
}

/** Closes the socket if it cannot listen there. `protocol` names it in the error. */
export async function bind(socket: Socket, at: Endpoint, protocol: string): Promise<void> {
  try {
    await once(socket.bind(at.port, at.host), 'listening')
  } catch (error) {
    socket.close()
    const { code } = error as NodeJS.ErrnoException
    if (code === 'EADDRINUSE') throw new VorldError('port-taken', `UDP port ${textOf(at)} is in use.`)
    throw new VorldError('unreachable', `Cannot listen for ${protocol} on ${textOf(at)} (${code}).`)
  }
}
