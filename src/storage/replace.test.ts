import { execFileSync } from 'node:child_process'
import { mkdir, readdir, readFile, readlink, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { refusal, scratchFolder } from '../testing/peers.js'
import { replaceNamed } from './replace.js'

test.runIf(process.platform !== 'win32')(
  "a user's path is followed to a regular file, and no other is touched",
  async () => {
    const folder = await scratchFolder()
    const [link, file, other, pipe, inner] = ['link', 'file', 'file.new', 'pipe', 'inner'].map(name =>
      join(folder, name)
    )
    await Promise.all([symlink('file', link), writeFile(other, 'mine'), mkdir(inner)])
    execFileSync('mkfifo', [pipe])
    for (const text of ['made', 'replaced']) {
      await replaceNamed(link, text)
      expect([await readlink(link), await readFile(file, 'utf8')]).toEqual(['file', text])
    }
    for (const path of [pipe, inner])
      await expect(replaceNamed(path, '')).rejects.toEqual(refusal('bad-option', /regular/))
    expect([await readFile(other, 'utf8'), (await readdir(folder)).length]).toEqual(['mine', 5])
  }
)
