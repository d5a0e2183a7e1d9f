// A link opens in a new tab, while a code or an answer belongs to the tab that is in the world. So it is passed there.
import { messageOf } from '../ui/refusals.js'
import { isCode } from './tokens.js'

/** Of the channel, and of a lock that each tab in a world holds. */
const NAME = 'vorld-tabs'
/** For a tab that is frozen. Answering takes up to 2.5 s, and connecting up to 12 s. */
const [CODE_MS, ANSWER_MS] = [10_000, 20_000]

/** A tab that has taken a code gives its answer. */
type Outcome = { answer?: string; refusal?: undefined } | { refusal: string }
type Message = { token: string; outcome?: Outcome }

export function serveOtherTabs(take: (token: string) => Promise<string | undefined>): void {
  const channel = new BroadcastChannel(NAME)
  const reply = (token: string, outcome: Outcome): void => channel.postMessage({ token, outcome })
  channel.addEventListener('message', ({ data: { token, outcome } }: MessageEvent<Message>) => {
    if (outcome) return
    take(token).then(
      answer => reply(token, { answer }),
      (error: unknown) => reply(token, { refusal: messageOf(error) })
    )
  })
  if ('locks' in navigator)
    navigator.locks.request(NAME, { mode: 'shared' }, () => new Promise(() => {})).catch(() => {})
}

/** Plain HTTP and blocked storage cannot count them. Then only an answer is passed on, since it is of no use here. */
async function countTabs(token: string): Promise<number> {
  try {
    const { held = [] } = await navigator.locks.query()
    return held.filter(({ name }) => name === NAME).length
  } catch {
    return isCode(token) ? 0 : 1
  }
}

/** Resolves to the first success, or else to the last refusal. Undefined if no tab replies. */
export async function askOtherTabs(token: string): Promise<Outcome | undefined> {
  let awaited = await countTabs(token)
  if (awaited === 0) return undefined
  const channel = new BroadcastChannel(NAME)
  let last: Outcome | undefined
  await new Promise<void>(resolve => {
    setTimeout(resolve, isCode(token) ? CODE_MS : ANSWER_MS)
    channel.addEventListener('message', ({ data }: MessageEvent<Message>) => {
      if (data.token !== token || !data.outcome) return
      last = data.outcome
      if (last.refusal === undefined || --awaited === 0) resolve()
    })
    channel.postMessage({ token })
  })
  channel.close()
  return last
}
