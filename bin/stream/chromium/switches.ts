// How a viewer's Chromium is started.
import { UNWANTED_FEATURES } from '../../../scripts/chromium-traits.js'

/** The ordinary page's title, by which Chromium picks the tab to film. */
const TITLE = 'Vorld'

export const SWITCHES = [
  '--headless',
  '--no-startup-window',
  // No port, so no other program on this machine can drive it.
  '--remote-debugging-pipe',
  '--enable-unsafe-swiftshader',
  '--hide-scrollbars',

  `--auto-select-tab-capture-source-by-title=${TITLE}`,
  '--autoplay-policy=no-user-gesture-required',
  '--allow-loopback-in-peer-connection',
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',

  // None of the host's devices, key rings or extensions.
  '--use-fake-device-for-media-stream',
  '--disable-audio-output',
  '--deny-permission-prompts',
  '--password-store=basic',
  '--use-mock-keychain',
  '--disable-extensions',

  // Loopback goes through the proxy too.
  '--proxy-bypass-list=<-loopback>',

  // No calls home. The proxy would refuse most, but look-ups of names and crash reports do not pass it.
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-breakpad',
  '--disable-quic',
  `--disable-features=${[...UNWANTED_FEATURES, 'DnsOverHttpsUpgrade', 'Translate', 'AutofillServerCommunication'].join()}`
]
