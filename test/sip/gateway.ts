import { onTestFailed } from 'vitest'
import { Running, VORLD } from '../processes.js'

/** A `vorld sip` process that answers calls. */
export async function startGateway(...flags: string[]): Promise<Running & { port: number }> {
  const gateway = new Running([VORLD, 'sip', '--sip-port', '0', ...flags])
  onTestFailed(() => console.log(gateway.stdout + gateway.stderr))
  const [port] = /\d+$/.exec(await gateway.printed(/SIP: listening on [\d.]+:\d+/))!
  return Object.assign(gateway, { port: Number(port) })
}
