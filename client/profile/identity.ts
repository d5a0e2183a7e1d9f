import { exportIdentity, importIdentity, VorldError, type Peer } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import { copyable } from '../ui/copy.js'
import { dialogOf } from '../ui/dialog.js'
import { element, onPress, onSubmit, setText } from '../ui/element.js'
import { messageOf } from '../ui/refusals.js'
import { STORE } from '../ui/settings.js'
import { disownTraits } from './traits.js'

/** This person's id, and the dialog that shows their key for a backup, and imports another key in its place. */
export function setUpIdentity(peer: Pick<Peer, 'id'>): void {
  copyable('person', 'person-copy')(personOf(peer.id))
  const dialog = dialogOf('identity')
  const [own, other] = [element('identity-own', HTMLInputElement), element('identity-other', HTMLInputElement)]
  const [note, use] = [element('identity-note'), element('identity-use', HTMLButtonElement)]
  const caption = use.textContent
  const complain = (error: unknown): void => setText(note, messageOf(error))
  let isWarned = false
  const disarm = (): void => {
    isWarned = false
    use.textContent = caption
    note.textContent = ''
  }

  const show = async (): Promise<void> => {
    own.value = await exportIdentity(STORE)
    own.select()
  }

  const adopt = async (): Promise<void> => {
    try {
      await importIdentity(STORE, other.value, { replace: isWarned })
      if (isWarned) disownTraits()
      location.reload()
    } catch (error) {
      if (!(error instanceof VorldError && error.code === 'taken')) throw error
      note.textContent =
        'That is another person. Save your own key first: what you own now stays with it, and the other starts with nothing stored here.'
      use.textContent = 'Replace me'
      isWarned = true
    }
  }

  onPress(element('identity-open'), () => dialog.showModal())
  element('identity-show', HTMLButtonElement).addEventListener('click', () => void show().catch(complain))
  onSubmit('identity-form', () => void adopt().catch(complain))
  other.addEventListener('input', disarm)
  dialog.addEventListener('close', () => {
    own.value = other.value = ''
    disarm()
  })
}
