// Stock Firefox, headless, over WebDriver BiDi. Puppeteer drives it, since Playwright asks for commands that ESR lacks.
import { launch, type Page } from 'puppeteer-core'
import { expect, onTestFinished } from 'vitest'
import { findFirefox, PREFERENCES } from '../../scripts/firefox.js'

const executablePath = findFirefox()
/** Firefox reports these as it does uncaught errors, though the page handles them. */
const LOST_SOCKET = /connection to (the server at )?wss?:/

/** For `test.skipIf`. */
export const lacksFirefox = executablePath === undefined

export interface Firefox {
  /** A blank tab. Its test fails on an error that it does not catch. */
  newPage(): Promise<Page>
  /** The end of the test does this too. */
  close(): Promise<void>
}

/** Starts Firefox on the profile in `folder`. Close it and call this again, to restart it with its storage. */
export async function startFirefox(folder: string, preferences: Record<string, unknown> = {}): Promise<Firefox> {
  const browser = await launch({
    browser: 'firefox',
    executablePath,
    userDataDir: folder,
    extraPrefsFirefox: { ...PREFERENCES, ...preferences },
    defaultViewport: { width: 480, height: 320 }
  })
  const errors: string[] = []
  let closing: Promise<void> | undefined
  const close = (): Promise<void> => (closing ??= browser.close())
  onTestFinished(async () => {
    await close()
    expect(errors, 'errors in pages').toEqual([])
  })
  return {
    close,
    async newPage() {
      const page = await browser.newPage()
      page.on('pageerror', error => LOST_SOCKET.test(String(error)) || errors.push(String(error)))
      return page
    }
  }
}
