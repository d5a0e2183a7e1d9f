import { expect, test } from 'vitest'
import { adviceAfterRestore } from './checkpoint.js'

test('the command that follows a restore joins unless the world is new, and has room for what was restored', () => {
  expect(adviceAfterRestore('new', 'world', 1000, true)).toMatch(/: vorld peer --data new --keep$/)
  expect(adviceAfterRestore('new', 'world', 200 * 2 ** 20, false)).toContain(
    '--data new --keep --quota 400 --join LINK'
  )
  expect(adviceAfterRestore('new', 'world', 3 * 2 ** 30, true)).toMatch(/--quota 4096$/)
  expect(adviceAfterRestore("Bo's", 'inventory', 1000, false)).toContain(`--data 'Bo'\\''s' --join LINK`)
})

test('only a restore into the same world warns that the folder has no vote', () => {
  expect(adviceAfterRestore('new', 'world', 1000, false)).toMatch(/no voter.*gone for good.*vorld recover/)
  expect(adviceAfterRestore('new', 'world', 1000, true)).not.toContain('voter')
})
