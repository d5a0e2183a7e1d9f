import type { Command } from 'commander'
import { notEmpty } from '../terminal/flags.js'
import { printable } from '../terminal/printable.js'
import { rethrow } from '../terminal/usage-error.js'

export function addCreateCommand(program: Command): void {
  program
    .command('create')
    .description('write a starter game, on Vite, TypeScript and three.js')
    .argument('<dir>', 'a new or empty folder', notEmpty)
    .action(async (folder: string) => {
      const { createGame } = await import('../../src/admin/create.js')
      await createGame(folder).catch(rethrow)
      console.log(printable(`Wrote a game to ${folder}. In that folder, run "npm install", and then "npm run dev".`))
    })
}
