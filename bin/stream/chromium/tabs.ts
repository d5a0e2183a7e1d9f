// The two tabs of a viewer's Chromium: the ordinary page, confined, and the one that films it.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ignore } from '../../../src/async/signals.js'
import { packageFolder } from '../../../src/platform/node/page.js'
import type { Report, Size } from '../pages/messages.js'
import type * as Sender from '../pages/sender.js'
import type { DevTools, Session } from './devtools.js'
import { SENDER_ORIGIN } from './proxy.js'

const GUARD_WORLD = 'guard'

export const pagesFolder = (): string => join(packageFolder(), 'dist', 'stream')
const script = (name: string): Promise<string> => readFile(join(pagesFolder(), `${name}.js`), 'utf8')

type Listener = (report: Report) => void

async function openTab(devTools: DevTools, listener: Listener, executionContextName?: string): Promise<Session> {
  const browser = devTools.session()
  const { targetId } = await browser.send('Target.createTarget', { url: 'about:blank', newWindow: true })
  const tab = devTools.session((await browser.send('Target.attachToTarget', { targetId, flatten: true })).sessionId)
  tab.on('Runtime.bindingCalled', ({ payload }) => listener(JSON.parse(payload) as Report))
  tab.on('Inspector.targetCrashed', () => listener({ type: 'crashed' }))
  await Promise.all([
    tab.send('Page.enable'),
    tab.send('Runtime.enable'),
    tab.send('Runtime.addBinding', { name: 'tellCommand', executionContextName })
  ])
  return tab
}

export function resize(tab: Session, size: Size): Promise<void> {
  return tab.send('Emulation.setDeviceMetricsOverride', { ...size, deviceScaleFactor: 1, mobile: false })
}

/** Beside the policies that the proxy serves the page with. */
async function confine(tab: Session, origin: string): Promise<void> {
  tab.on('Fetch.requestPaused', ({ requestId, request }) => {
    const verdict = request.url.startsWith(`${origin}/`)
      ? tab.send('Fetch.continueRequest', { requestId })
      : // With any other reason, an error page would take the world's place.
        tab.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
    verdict.catch(ignore)
  })
  await Promise.all([
    tab.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] }),
    tab.send('Page.setInterceptFileChooserDialog', { enabled: true, cancel: true }),
    tab.send('Browser.setDownloadBehavior', { behavior: 'deny' })
  ])
}

export interface Visit {
  /** Of the ordinary page, with the invite. */
  url: URL
  /** Where other people find this stream. */
  address: string
  size: Size
  hasTouch: boolean
}

export async function openWorld(devTools: DevTools, visit: Visit, listener: Listener): Promise<Session> {
  const tab = await openTab(devTools, listener, GUARD_WORLD)
  const source = `const streamAddress = ${JSON.stringify(visit.address)};${await script('guard')}`
  await Promise.all([
    confine(tab, visit.url.origin),
    resize(tab, visit.size),
    tab.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: GUARD_WORLD }),
    tab.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    tab.send('Emulation.setTouchEmulationEnabled', { enabled: visit.hasTouch })
  ])
  await tab.send('Page.navigate', { url: visit.url.href })
  return tab
}

export async function openSender(devTools: DevTools, listener: Listener): Promise<typeof Sender> {
  const tab = await openTab(devTools, listener)
  const run = async <Result>(expression: string): Promise<Result> => {
    const options = { userGesture: true, awaitPromise: true, returnByValue: true }
    const { result, exceptionDetails } = await tab.send('Runtime.evaluate', { expression, ...options })
    if (exceptionDetails) throw new Error(result.description ?? exceptionDetails.text)
    return result.value as Result
  }
  // WebRTC offers every address of the machine only to a page that may use the microphone, which here is a fake.
  await devTools.session().send('Browser.grantPermissions', { origin: SENDER_ORIGIN, permissions: ['audioCapture'] })
  await tab.send('Page.navigate', { url: SENDER_ORIGIN })
  await run(await script('sender'))
  return {
    offer: iceServers => run(`sender.offer(${JSON.stringify(iceServers)})`),
    accept: sdp => run(`sender.accept(${JSON.stringify(sdp)})`)
  }
}
