import { z } from 'zod'
import { define, vector, type Context } from './define.js'

/** The avatar's own peer makes the jump, and reads `to` from the signed definition, not from the event. */
function teleport(self: Context, { by }: { by: string | null }): void {
  if (by !== null) self.emit('teleported', null, by)
}

export const teleporter = define(z.strictObject({ to: vector }), {
  events: { teleported: ['click', 'teleport'] },
  messages: { click: teleport, teleport }
})
