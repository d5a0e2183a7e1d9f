// SIP addresses as an operator writes them.
import { lookup } from 'node:dns/promises'
import { Grammar, type IncomingResponseMessage, type URI } from 'sip.js/lib/core/index.js'
import type { Endpoint } from '../../udp.js'

const USUAL_PORT = 5060

/** Undefined unless it is `[sip:]USER@HOST[:PORT]`, with no password, over UDP and IPv4. */
export function uriOf(text: string): URI | undefined {
  const parts = /^(?:sip:)?([^\s:@]+@[\w.-]+(?::\d+)?)(?:;transport=udp)?$/i.exec(text)
  const uri = parts ? Grammar.URIParse(`sip:${parts[1]}`) : undefined
  const port = uri?.port ?? USUAL_PORT
  return port > 0 && port < 2 ** 16 ? uri : undefined
}

export async function resolve({ host, port = USUAL_PORT }: URI): Promise<Endpoint> {
  return { host: (await lookup(host, 4)).address, port }
}

/** SIP.js makes up a 408 when nothing has come, which has no text. */
export function reasonIn({ statusCode, reasonPhrase, data }: IncomingResponseMessage): string {
  return data ? `${statusCode} ${reasonPhrase}` : 'no answer'
}
