// Real peers and real folders for tests, cleared away when each test ends.
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import type { EnterOptions, Peer, PeerEvents } from '../api/types.js'
import { enter } from '../peer/enter.js'
import { nodePlatform } from '../platform/node/platform.js'
import type { Endpoint } from '../platform/platform.js'

export type Adapt = (endpoint: Endpoint) => Endpoint

/** Like a browser: it cannot listen, so others reach it only by WebRTC through a neighbour. */
export const unlistening: Adapt = endpoint => ({
  ...endpoint,
  listen: [],
  addresses: [],
  page: undefined,
  dials: ['websockets']
})

export async function startPeer(options: EnterOptions = {}, adapt: Adapt = endpoint => endpoint): Promise<Peer> {
  const peer = await enter(options, {
    ...nodePlatform,
    prepare: async (...args) => adapt(await nodePlatform.prepare(...args))
  })
  onTestFinished(() => peer.leave())
  return peer
}

export async function scratchFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'vorld-'))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  return folder
}

/** Polls until the assertions in `check` hold. */
export function eventually<T>(check: () => T | Promise<T>, timeout = 20_000): Promise<T> {
  return vi.waitFor(check, { timeout, interval: 25 })
}

export const namesSeenBy = (peer: Peer): string[] =>
  peer
    .look()
    .peers.map(({ name }) => name)
    .sort()

/** A list that fills with the peer's events. */
export function heard<Name extends keyof PeerEvents>(peer: Peer, name: Name): Array<PeerEvents[Name]> {
  const events: Array<PeerEvents[Name]> = []
  peer.on(name, event => events.push(event))
  return events
}

/** Matches a `VorldError`, in `toThrow` and `toEqual`. */
export function refusal(code: string, message: RegExp = /./): Error {
  return expect.objectContaining({ name: 'VorldError', code, message: expect.stringMatching(message) }) as Error
}
