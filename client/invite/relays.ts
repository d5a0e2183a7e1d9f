// The world's relays: a notice while they fail, and the dialog in which the founder revises them.
import type { Peer } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import { dialogOf } from '../ui/dialog.js'
import { element, onPress, onSubmit, setText } from '../ui/element.js'
import { note } from '../ui/log.js'
import { noticeOf } from '../ui/notice.js'
import { messageOf } from '../ui/refusals.js'
import { networkFieldsIn } from './network-fields.js'

export function setUpRelays(
  peer: Pick<Peer, 'id' | 'world' | 'network' | 'revise' | 'on'>,
  onRevised: () => void
): void {
  const showProblem = noticeOf('unmet')
  peer.on('rendezvous', ({ problem }) => showProblem(problem ? `Others may not find you. ${problem}` : undefined))

  const [dialog, fields, status] = [dialogOf('relays'), networkFieldsIn('relays-fields'), element('relays-note')]
  for (const button of [element('relays-open'), element('invite-relays')]) {
    button.hidden = peer.world.founder !== personOf(peer.id)
    onPress(button, () => {
      fields.write(peer.network)
      setText(status, '')
      dialog.showModal()
    })
  }
  const revise = async (): Promise<void> => {
    await peer.revise(fields.read())
    dialog.close()
    note("The world's relays and servers are saved.")
    onRevised()
  }
  onSubmit('relays-form', () => void revise().catch((error: unknown) => setText(status, messageOf(error))))
}
