// A browser may delete a site's storage, and with it the key: Safari does after seven days without a visit.
import type { Peer, WorldObject } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import { element, makeButton } from '../ui/element.js'
import { note } from '../ui/log.js'
import { readSetting, storeSetting } from '../ui/settings.js'

let hasAsked = false

/** Plain HTTP has no way to ask. */
async function isPersistent(): Promise<boolean> {
  return 'storage' in navigator && navigator.storage.persist().catch(() => false)
}

function offerBackup(): void {
  if (readSetting('backup-offered') !== null) return
  storeSetting('backup-offered', 'true')
  const open = (): void => element('identity', HTMLDialogElement).showModal()
  note('This browser may delete the key that owns your things. ', makeButton('Back it up', open))
}

/** Call it only once the visitor has something to lose, since Firefox puts the question to them. */
export function protectKey(): void {
  if (hasAsked) return
  hasAsked = true
  void isPersistent().then(isSafe => isSafe || offerBackup())
}

/** Protects the key of the world's founder, and of whoever owns an object in view. */
export function protectKeyOfOwner(peer: Peer): void {
  const person = personOf(peer.id)
  const check = ({ owner }: WorldObject): void => {
    if (owner === person) protectKey()
  }
  if (peer.world.founder === person) protectKey()
  peer.look().objects.forEach(check)
  peer.on('add', check)
  peer.on('change', ({ object }) => check(object))
}
