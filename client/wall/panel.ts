// The leader's dialog, which gives each screen's link. A wall lasts in this browser until it is stopped.
import { bytesToHex, randomBytes } from '@noble/ciphers/utils.js'
import { personOf } from '../avatar/looks.js'
import { copyable } from '../ui/copy.js'
import { dialogOf } from '../ui/dialog.js'
import { element, make, onPress, setText } from '../ui/element.js'
import { attempt } from '../ui/log.js'
import { messageOf } from '../ui/refusals.js'
import { readSetting, storeSetting } from '../ui/settings.js'
import { lead, type LeaderParts } from './leader.js'
import { KEY_BYTES, linkTo } from './link.js'
import { placesOf, type Plan } from './plan.js'
import { withdrawWhereabouts } from './whereabouts.js'

const REFRESH_MS = 500

/** Leads at once if this browser has a wall in this world. Returns a function that opens the dialog. */
export function setUpPanel(parts: LeaderParts, visit: AbortSignal): () => void {
  const { peer } = parts
  const setting = `wall.${peer.world.id}` as const
  const [dialog, form, list] = [dialogOf('wall'), element('wall-form', HTMLFormElement), element('wall-links')]
  const toggle = element('wall-toggle')
  // The setting is a query string, of the key and the form's fields.
  const stored = (): Plan => Object.fromEntries(new URLSearchParams(readSetting(setting) ?? ''))
  const planned = (): Plan => Object.fromEntries(new FormData(form)) as Plan
  let leading: { key: string; life: AbortController; count: () => number } | undefined

  const stop = (): void => leading?.life.abort()
  const showStatus = (): void => {
    const count = leading?.count()
    const others = stored().key
      ? 'Another tab of this browser leads the wall.'
      : 'Show your view across several screens.'
    const status = `Screens that follow: ${count}. Open each link on its screen, and double-click there to fill it.`
    setText(element('wall-status'), leading ? status : others)
    setText(toggle, leading ? 'Stop, and void the links' : stored().key ? 'Lead from this tab' : 'Start')
  }
  const showLinks = (): void => {
    const plan = planned()
    form.dataset.kind = plan.kind
    list.replaceChildren()
    setText(element('wall-problem'), '')
    element('wall-local').hidden = !leading || element('invite-local').hidden
    if (leading) storeSetting(setting, new URLSearchParams({ ...plan, key: leading.key }).toString())
    showStatus()
    try {
      const places = placesOf(plan)
      if (!leading) return
      const ticket = { leader: personOf(peer.id), key: leading.key, invite: peer.invite }
      for (const [at, { name, query }] of places.entries()) {
        const href = linkTo(location.href, query, ticket)
        const field = make('input', {
          id: `wall-link-${at}`,
          className: 'wide',
          readOnly: true,
          ariaLabel: `Link: ${name}`
        })
        const copy = make('button', { id: `wall-copy-${at}` })
        list.append(
          make('li', { className: 'row' }, make('a', { href, target: '_blank', rel: 'noopener' }, name), field, copy)
        )
        copyable(field.id, copy.id)(href)
      }
    } catch (error) {
      setText(element('wall-problem'), messageOf(error))
    }
  }
  /** Of a person's tabs, one leads. Plain HTTP and blocked storage have no locks, and there each does. */
  const claim = (key: string, how: LockOptions): void => {
    const life = new AbortController()
    let hasStarted = false
    const start = async (): Promise<void> => {
      stop()
      hasStarted = true
      leading = { key, life, count: lead(parts, key, life.signal) }
      showLinks()
      await new Promise(resolve => life.signal.addEventListener('abort', resolve))
      if (leading?.life === life) leading = undefined
      showLinks()
    }
    const request = async (): Promise<unknown> =>
      navigator.locks.request(`vorld-${setting}`, how, lock => lock && start())
    request().catch(() => (hasStarted ? life.abort() : start()))
  }

  onPress(toggle, () => {
    if (!leading) return claim(stored().key ?? bytesToHex(randomBytes(KEY_BYTES)), { steal: true })
    storeSetting(setting, '')
    stop()
    attempt('The screens were not told that the wall has stopped', () => withdrawWhereabouts(peer))
  })
  form.addEventListener('input', showLinks)
  visit.addEventListener('abort', stop)
  setInterval(() => dialog.open && showStatus(), REFRESH_MS)

  const { key, ...plan } = stored()
  for (const field of form.querySelectorAll<HTMLInputElement>('[name]')) field.value = plan[field.name] ?? field.value
  if (key) claim(key, { ifAvailable: true })
  return () => {
    showLinks()
    dialog.showModal()
  }
}
