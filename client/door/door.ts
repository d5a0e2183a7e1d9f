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
import { FOLDER, inviteOfHost, siteOfHost } from './host.js'

const WELCOME = 'Paste an invite or a code to join a world, or found your own.'
const SEND_BACK = 'Send this answer back to whoever gave you the code, or let them scan it.'
const NO_TAB = 'Paste it into the page that made the code. If that was closed or reloaded, make a new code.'

/** The library's message goes below, and gives the cause and the remedy. */
const HEADLINES: Partial<Record<VorldErrorCode, string>> = {
  banned: 'You cannot enter this world.',
  'bad-invite': 'This invite or code is not valid.',
  'bad-site': 'This site is damaged.',
  unreachable: 'This world cannot be reached.',
  'foreign-world': 'That peer is now in another world.',
  'bad-scene': 'This scene has a mistake.',
  full: 'This browser has no room left for the world.',
  version: 'This needs another version of Vorld.'
}

export interface Entry {
  peer: Peer
  /** The world is that of a public site, so the page's plain address is its link. */
  isSite: boolean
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

/** A reload ends all that the visit began, the microphone too, and the door then says why. */
export function showExpulsion({ message }: { message: string }): void {
  history.replaceState({ expulsion: message }, '')
  location.reload()
}

/** Resolves once some way into a world has worked. */
export function openDoor(visitor: Pick<EnterOptions, 'name' | 'outfit' | 'iceServers'>): Promise<Entry> {
  const { promise, resolve } = Promise.withResolvers<Entry>()
  const hand = handoutOf({ field: 'door-answer', copy: 'door-copy', qr: 'door-qr' })
  const readFounding = setUpFounding()
  let attempt = new AbortController()
  let site = siteOfHost()
  let hostsInvite: string | undefined

  const showAnswer = (answer: string, detail: string): void => {
    say('answering', SEND_BACK, detail)
    hand(answer, linkTo(answer))
  }
  const enter = async (way: EnterOptions): Promise<void> => {
    const peer = await enterWorld({ ...way, ...visitor, data: STORE, signal: attempt.signal })
    const isSite = !peer.world.private && (way.invite ? (await site).world === peer.world.id : 'site' in way)
    // A code is good only once.
    const invite = way.invite && !isCode(way.invite) ? way.invite : peer.invite
    rememberWorld(peer, invite, isSite || invite === hostsInvite)
    element('door').hidden = true
    resolve({ peer, isSite })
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
    return enter({ invite: token, onAnswer, site: (await site).isSite ? FOLDER : undefined })
  }
  const enterHostsWorld = async (): Promise<void> => {
    const offered = inviteOfHost()
    const { isSite } = await site
    if (isSite) return enter({ site: FOLDER })
    if ((hostsInvite = await offered)) return join(hostsInvite)
    if (isSite === false) return ask(WELCOME)
    // The host is silent, and the store knows whether this was a site.
    await enter({ site: FOLDER }).catch((error: unknown) => ask(WELCOME, messageOf(error)))
  }
  const run = (failure: string, way: () => Promise<void>): void => {
    const { signal } = (attempt = new AbortController())
    say('busy', 'Connecting, and loading what stands around you…')
    way().catch((error: unknown) => {
      const code = error instanceof VorldError ? error.code : undefined
      // Whoever has been in its world can still return to it.
      if (code === 'bad-site') site = Promise.resolve({ isSite: false })
      if (!signal.aborted) ask((code && HEADLINES[code]) ?? failure, messageOf(error))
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
  const token = tokenIn(location.hash)
  const { expulsion } = (history.state ?? {}) as { expulsion?: string }
  history.replaceState(null, '')
  if (expulsion) ask('You have been put out of this world.', expulsion)
  else run('Joining failed.', () => (token ? join(token) : enterHostsWorld()))
  return promise
}
