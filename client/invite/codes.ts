// The dialog that connects two people with no relay: one makes a code, and the other sends back its answer.
import { VorldError, type Peer } from '../../src/browser.js'
import { dialogOf } from '../ui/dialog.js'
import { element, make, onPress, setText } from '../ui/element.js'
import { note } from '../ui/log.js'
import { messageOf } from '../ui/refusals.js'
import { handoutOf } from './handout.js'
import { setUpIntake } from './intake.js'
import { serveOtherTabs } from './tabs.js'
import { isCode, linkTo } from './tokens.js'

export interface Codes {
  /** Opens the dialog with a new code. */
  offer(): void
  /** Takes a code or an answer from the address bar. */
  take(token: string): void
}

export function setUpCodes(peer: Pick<Peer, 'createCode' | 'answerCode' | 'acceptAnswer' | 'on'>): Codes {
  const [dialog, status, field] = [dialogOf('codes'), element('codes-note'), element('codes-in', HTMLInputElement)]
  const hand = handoutOf({ field: 'codes-out', copy: 'codes-copy', qr: 'codes-qr' })
  const say = (text: string): void => setText(status, text)
  const complain = (error: unknown): void => say(messageOf(error))
  const open = (role: 'maker' | 'answerer'): void => {
    dialog.dataset.role = role
    field.value = ''
    say('')
    dialog.showModal()
  }

  const offer = (): void => {
    open('maker')
    hand()
    peer.createCode().then(code => dialog.dataset.role === 'maker' && hand(linkTo(code)), complain)
  }
  const accept = async (answer: string): Promise<undefined> => {
    await peer.acceptAnswer(answer)
    dialog.close()
    note('The code worked: you are connected.')
  }
  const take = async (token: string): Promise<void> => {
    say(isCode(token) ? 'Answering…' : 'Connecting…')
    if (!isCode(token)) return accept(token)
    const answer = await peer.answerCode(token)
    open('answerer')
    hand(answer, linkTo(answer))
  }
  const takeOrExplain = (token: string): void =>
    void take(token).catch((error: unknown) => {
      if (error instanceof VorldError && error.code === 'foreign-world') {
        const link = make('a', { href: linkTo(token), target: '_blank' }, 'Open it in a new tab.')
        return status.replaceChildren('This code leads to another world. ', link)
      }
      complain(error)
    })

  onPress(element('codes-new'), offer)
  setUpIntake('codes-form', takeOrExplain, say)
  serveOtherTabs(token => (isCode(token) ? peer.answerCode(token) : accept(token)))
  // Only its maker learns that a code has worked.
  peer.on('enter', ({ name }) => dialog.dataset.role === 'answerer' && say(`${name} has come into view.`))
  return {
    offer,
    take(token) {
      if (!dialog.open) offer()
      takeOrExplain(token)
    }
  }
}
