// What a page plays.
import type { BrowserContext, Page } from 'playwright-core'

declare global {
  interface Window {
    /** All that has gone to the left and the right loudspeaker. */
    played: { energy: [number, number]; seconds: number }
  }
}

export function tapLoudspeakers(visitor: BrowserContext): Promise<unknown> {
  return visitor.addInitScript(() => {
    const connect = Reflect.get(AudioNode.prototype, 'connect') as (this: AudioNode, to: AudioNode) => AudioNode
    const taps = new Map<AudioNode, AudioNode>()
    window.played = { energy: [0, 0], seconds: 0 }
    Reflect.set(AudioNode.prototype, 'connect', function (this: AudioNode, to: AudioNode) {
      if (to instanceof AudioDestinationNode && !taps.has(to)) {
        const tap = to.context.createScriptProcessor(4096, 2, 2)
        tap.addEventListener('audioprocess', ({ inputBuffer }) => {
          window.played.seconds += inputBuffer.duration
          for (const side of [0, 1])
            for (const sample of inputBuffer.getChannelData(side)) window.played.energy[side] += sample ** 2
        })
        connect.call(tap, to)
        taps.set(to, tap)
      }
      return connect.call(this, taps.get(to) ?? to)
    })
  })
}

/** Listens for longer than the fake microphone pauses between its tones. */
export async function heard(page: Page): Promise<'left' | 'right' | 'both' | 'nothing'> {
  const before = await page.evaluate(() => window.played)
  await page.waitForFunction(seconds => window.played.seconds > seconds + 1.1, before.seconds)
  const [left, right] = (await page.evaluate(() => window.played.energy)).map((sum, side) => sum - before.energy[side])
  return left + right < 1e-9 ? 'nothing' : left > 4 * right ? 'left' : right > 4 * left ? 'right' : 'both'
}
