// The ways from a page on HTTPS to a Node peer.
import { expect, test } from 'vitest'
import { proceedTo } from '../experiments/bench/harness/certificates.js'
import { entered, namesInView, newVisitor } from './pages.js'
import { scratchFolder } from './processes.js'
import { startPeer } from './rpc-peer.js'

test('a visitor proceeds to an --https link once, and an older invite of its folder still holds', async () => {
  const flags = ['--data', scratchFolder(), '--name', 'host']
  const plain = await startPeer(flags)
  await plain.stop('SIGTERM')
  const secure = await startPeer([...flags, '--https'])
  expect(secure.ready.invite).toBe(plain.ready.invite)
  const page = await (await newVisitor({ hasWebGl: false })).newPage()
  await proceedTo(page, secure.ready.url)
  await entered(page)

  await secure.stop('SIGTERM')
  await startPeer([...flags, '--https'])
  await page.reload()
  await entered(page)
  await expect.poll(() => namesInView(page)).toEqual(['host'])
})
