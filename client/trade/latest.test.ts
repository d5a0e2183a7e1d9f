import { expect, test } from 'vitest'
import { Latest } from './latest.js'

function panel() {
  const shown: string[] = []
  const latest = new Latest<string>(answer => shown.push(answer))
  /** Returns a function that answers. */
  const ask = (): ((answer: string) => Promise<string>) => {
    let resolve: (answer: string) => void
    const reading = latest.read(new Promise(given => (resolve = given)))
    return answer => (resolve(answer), reading)
  }
  return { shown, latest, ask }
}

test('a slow answer covers neither a later answer nor a change', async () => {
  const { shown, latest, ask } = panel()
  const [first, second, third] = [ask(), ask(), ask()]
  await second('second')
  expect(await first('first')).toBe('first')
  latest.changed('claimed')
  await third('third')
  await ask()('fourth')
  expect(shown).toEqual(['second', 'claimed', 'fourth'])
})
