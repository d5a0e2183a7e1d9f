// What a visitor sees until they are in a world.
import { enterWorld, VorldError, type EnterOptions, type Peer, type VorldErrorCode } from '../../src/browser.js'
import { handoutOf } from '../invite/handout.js'
import { setUpIntake } from '../invite/intake.js'
import { lastWorld, rememberWorld } from '../invite/last-world.js'
import { askOtherTabs } from '../invite/tabs.js'
import { isAnswer, isCode, linkTo, tokenIn } from '../invite/tokens.js'
import { element, onPress, onSubmit, setText } from '../ui/element.js'
import { messageOf } from '../ui/refusals.js'
import { STORE } from '../ui/settings.js'
import { setUpFounding } from './founding.js'
import { inviteOfHost } from './host.js'

const WELCOME = 'Paste an invite or a code to join a world, or found your own.'
const SEND_BACK = 'Send this answer back to whoever gave you the code, or let them scan it.'
const NO_TAB = 'Paste it into the page that made the code. If that was closed or reloaded, make a new code.'

/** The library's message goes below, and gives the cause and the remedy. */
const HEADLINES: Partial<Record<VorldErrorCode, string>> = {
  'bad-invite': 'This invite or code is not valid.',
  unreachable: 'This world cannot be reached.',
  'foreign-world': 'That peer is now in another world.',
  'bad-scene': 'This scene has a mistake.',
  full: 'This browser has no room left for the world.',
  version: 'This needs another version of Vorld.'
}

/** `state` decides which of the door's parts show. */
function say(state: 'busy' | 'asking' | 'answering' | 'done', text: string, detail = ''): void {
  element('door').dataset.state = state
  setText(element('door-text'), text)
  setText(element('door-detail'), detail)
  element('door').scrollTop = 0
}

function ask(text: string, detail?: string): void {
  const [last, button] = [lastWorld(), element('door-last')]
  button.hidden = !last
  if (last) setText(button, `Return to your last world: ${last.scene}`)
  say('asking', text, detail)
  element('door-invite', HTMLInputElement).select()
  element('door-invite').focus({ preventScroll: true })
}

/** Resolves once some way into a world has worked. */
export function openDoor(visitor: Pick<EnterOptions, 'name' | 'outfit' | 'iceServers'>): Promise<Peer> {
  const { promise, resolve } = Promise.withResolvers<Peer>()
  const hand = handoutOf({ field: 'door-answer', copy: 'door-copy', qr: 'door-qr' })
  const readFounding = setUpFounding()
  let attempt = new AbortController()

  const showAnswer = (answer: string, detail: string): void => {
    say('answering', SEND_BACK, detail)
    hand(answer, linkTo(answer))
  }
  const enter = async (way: EnterOptions): Promise<void> => {
    const peer = await enterWorld({ ...way, ...visitor, data: STORE, signal: attempt.signal })
    // A code is good only once.
    rememberWorld(peer, way.invite && !isCode(way.invite) ? way.invite : peer.invite)
    element('door').hidden = true
    resolve(peer)
  }
  const passOn = async (answer: string): Promise<void> => {
    const outcome = await askOtherTabs(answer)
    if (!outcome) ask('No tab of this browser is waiting for this answer.', NO_TAB)
    else if (outcome.refusal) ask('This answer did not work.', outcome.refusal)
    else say('done', 'You are connected in your other tab.', 'You can close this one.')
  }
  const join = async (token: string): Promise<void> => {
    element('door-invite', HTMLInputElement).value = token
    if (isAnswer(token)) return passOn(token)
    const outcome = isCode(token) ? await askOtherTabs(token) : undefined
    if (outcome && 'answer' in outcome)
      return showAnswer(outcome.answer!, 'You are in this world in another tab. Keep that open: it will connect.')
    const onAnswer = (answer: string): void => showAnswer(answer, 'Keep this page open. You enter once they take it.')
    return enter({ invite: token, onAnswer })
  }
  const run = (failure: string, way: () => Promise<void>): void => {
    const { signal } = (attempt = new AbortController())
    say('busy', 'Connecting, and loading what stands around you…')
    way().catch((error: unknown) => {
      if (!signal.aborted) ask((error instanceof VorldError && HEADLINES[error.code]) || failure, messageOf(error))
    })
  }
  const joinBy = (token: string): void => run('Joining failed.', () => join(token))

  setUpIntake('door-form', joinBy, problem => ask(WELCOME, problem))
  onSubmit('found-form', () => run('The world was not founded.', async () => enter(await readFounding())))
  onPress(element('door-last'), () => joinBy(lastWorld()!.invite))
  onPress(element('door-cancel'), () => {
    attempt.abort()
    history.replaceState(null, '', linkTo(''))
    ask(WELCOME)
  })
  run('Joining failed.', async () => {
    const token = tokenIn(location.hash) || (await inviteOfHost())
    return token ? join(token) : ask(WELCOME)
  })
  return promise
}
