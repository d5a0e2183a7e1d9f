// A checkpoint's pages, as a test takes and reads them.
import { expect } from 'vitest'
import type { SimulatedPeer } from '../../sim/index.js'
import type { Page } from '../../src/world/index.js'
import { pageShape } from '../../src/keepers/checkpoints/checkpoints.js'
import { decode } from '../../src/wire/schema.js'
import type { Bank } from './bank.js'

export function pagesOf(bank: Bank, peer: SimulatedPeer): Page[] {
  const pages: Page[] = []
  const { code } = bank.finish(done => peer.world.keeping.collect(peer.now, 'world', page => pages.push(page), done))
  expect(code).toBe('ok')
  return pages
}

export function proofsIn(pages: readonly Page[]): Uint8Array[] {
  return pages.flatMap(page => decode(pageShape, page).bundle.proofs)
}
