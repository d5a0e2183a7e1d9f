import { utf8ToBytes } from '@noble/hashes/utils.js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { personFrom } from '../../identity/keys.js'
import { nodePlatform } from '../../platform/node/platform.js'
import { eventually, heard, startPeer } from '../../testing/peers.js'
import { enterSteered } from '../enter.js'
import { MessageCipher } from './cipher.js'

test('only the recipient decrypts a message, and only as it was numbered', () => {
  const [ann, bo, eve] = [1, 2, 3].map(incarnation => {
    const person = personFrom(new Uint8Array(32).fill(incarnation))
    const cipher = new MessageCipher(new Uint8Array(20), person, Math.min(incarnation, 2))
    return { id: String(incarnation), person: person.key, incarnation, cipher }
  })
  const body = utf8ToBytes('the password')
  const sealed = ann.cipher.encrypt(bo, 5, body)
  expect(bo.cipher.decrypt(ann, 5, sealed)).toEqual(body)
  expect([eve.cipher.decrypt(ann, 5, sealed), bo.cipher.decrypt(ann, 6, sealed)]).toEqual([undefined, undefined])
  expect(bo.cipher.encrypt(ann, 5, body)).not.toEqual(sealed)
  expect(() => ann.cipher.encrypt({ ...eve, person: new Uint8Array(32) }, 6, body)).not.toThrow()
})

test('the largest message to one peer arrives, and those who would forward it get no word of it', async () => {
  const { peer: ann, driver } = await enterSteered({ servePage: false }, nodePlatform)
  onTestFinished(() => ann.leave())
  const bo = await startPeer({ invite: ann.invite })
  const [routed, messages] = [vi.spyOn(driver.overlay, 'sendToPeer'), heard(bo, 'message')]
  const data = 'password'.repeat(7168 / 8)
  await eventually(() => ann.send(data, { to: bo.id }))
  await eventually(() => expect(messages).toMatchObject([{ data }]))
  const payloads = routed.mock.calls.map(([, , payload]) => Buffer.from(payload)).filter(({ length }) => length > 7168)
  expect(payloads.map(payload => payload.includes('password'))).toEqual([false])
})
