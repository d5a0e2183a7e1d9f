// A command's short visit to a world that exists already.
import type { EnterOptions } from '../api/types.js'
import { VorldError } from '../api/errors.js'
import { nodePlatform } from '../platform/node/platform.js'
import { enterSteered, type Entered } from '../peer/enter.js'

/** It founds nothing, so a mistyped folder is refused, and not even made. */
export async function visitWorld(
  options: Pick<EnterOptions, 'invite' | 'data' | 'at' | 'name' | 'avatar'>
): Promise<Entered> {
  const { invite, data } = options
  const noWorld = new VorldError(
    'bad-option',
    `The data folder ${data} holds no world; name another, or give an invite.`
  )
  if (invite === undefined && data !== undefined && !(await nodePlatform.readPerson(data))) throw noWorld
  return enterSteered({ ...options, servePage: false }, nodePlatform, {
    isVisit: true,
    decide: (_store, _person, usual) => {
      const intent = usual()
      if (intent.kind === 'found') throw noWorld
      return intent
    }
  })
}
