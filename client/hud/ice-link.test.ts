import { expect, test } from 'vitest'
import { iceServersIn } from './ice-link.js'

test('a link names a server as the command line does, or percent-encoded whole', () => {
  const url = 'turn:ada%3Al:a+b/c=@127.0.0.1:3478?transport=tcp'
  expect(iceServersIn(`?ice=${url}&voice=1&ice=${encodeURIComponent(url)}`)).toEqual([url, url])
  expect(iceServersIn('')).toEqual([])
})
