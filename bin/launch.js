#!/usr/bin/env node
// This is there before the build is, since npx would remember for good that a fresh clone had no command.
import { existsSync } from 'node:fs'
import module from 'node:module'

// From Node 22 on, later starts need not compile the same code again.
module.enableCompileCache?.()

const command = new URL('../dist/node/vorld.js', import.meta.url)
if (existsSync(command)) await import(command.href)
else {
  console.error('Vorld is not built yet; run "npm ci" in its folder first.')
  process.exitCode = 1
}
