// Node warns of a leak when an eleventh listener waits on a signal. Ordinary use must not print that.
import { expect, onTestFinished, test } from 'vitest'
import { signalFor } from './net/patches/circuit-relay.js'
import { startBareNode } from './testing/nodes.js'
import { startPeer } from './testing/peers.js'
import { within } from './async/signals.js'

const DOZEN = Array.from({ length: 12 }, (_, index) => index)

async function warningsOf(work: () => Promise<unknown>): Promise<string[]> {
  const messages: string[] = []
  const note = ({ message }: Error) => messages.push(message)
  process.on('warning', note)
  onTestFinished(() => void process.off('warning', note))
  await work()
  await new Promise(setImmediate)
  return messages
}

const waitOn = (signal: AbortSignal) => Promise.all(DOZEN.map(() => within(1000, signal, async () => {})))

test('a dozen assets are added at once', async () => {
  const peer = await startPeer()
  expect(await warningsOf(() => Promise.all(DOZEN.map(byte => peer.addAsset(Uint8Array.of(byte)).kept)))).toEqual([])
})

test('a dozen dials share one deadline', async () => {
  expect(await warningsOf(() => within(1000, undefined, waitOn))).toEqual([])
})

test('a dozen circuits lead to one neighbour', async () => {
  const [{ node }, { node: other }] = [await startBareNode(), await startBareNode()]
  const { relay } = node.services
  signalFor(relay, await node.dial(other.getMultiaddrs()))
  expect(await warningsOf(() => waitOn(relay.reservations.get(other.peerId)!.signal))).toEqual([])
})
