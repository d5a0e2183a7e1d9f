import { Argument, type Command } from 'commander'
import type { Decree, Member, Peer, SignedDecree } from '../../src/api/types.js'
import { VorldError } from '../../src/api/errors.js'
import { MAX_INVITE_SECONDS } from '../../src/model/limits.js'
import { notEmpty, numberIn } from '../terminal/flags.js'
import { rethrow, UsageError } from '../terminal/usage-error.js'

const KINDS = ['ban', 'moderator', 'keeper', 'remove', 'evict']

interface Flags {
  data: string
  join?: string
  json?: boolean
  undo?: boolean
  expel?: boolean
  expiresIn?: number
}

async function visit<T>({ data, join: invite }: Flags, act: (peer: Peer) => T | Promise<T>): Promise<T> {
  const { moderate } = await import('../../src/admin/moderate.js')
  return moderate({ data, invite }, act).catch((error: unknown) => {
    if (error instanceof VorldError && error.code === 'forbidden') throw new UsageError(error.message)
    return rethrow(error)
  })
}

function print<T>({ json }: Flags, rows: T[], lineOf: (row: T) => string): void {
  for (const line of json ? [JSON.stringify(rows)] : rows.map(lineOf)) console.log(line)
}

const decreeLine = ({ by, ...decree }: SignedDecree): string => `${Object.entries(decree)[0].join(' ')} by ${by}`

function memberLine({ id, invite, invitedBy }: Member): string {
  return invite ? `${id} came by ${invite} from ${invitedBy ?? 'version 0.1'}` : `${id} is the founder`
}

async function runDecree(kind: string | undefined, subject: string | undefined, flags: Flags): Promise<void> {
  if (kind ? subject === undefined : flags.undo)
    throw new UsageError('name a kind of decree, and its subject by its id')
  const standing = await visit(flags, async peer => {
    if (kind) await peer.decree({ [kind]: subject, undo: flags.undo } as Decree)
    return peer.decrees()
  })
  print(flags, standing, decreeLine)
}

async function runInvite(link: string, { data, expiresIn }: Flags): Promise<void> {
  const { reissueInvite } = await import('../../src/admin/moderate.js')
  console.log(await reissueInvite(link, data, expiresIn).catch(rethrow))
}

const asPerson = (command: Command): Command =>
  command.requiredOption('--data <dir>', 'act as the person kept here', notEmpty)
const visiting = (command: Command): Command =>
  asPerson(command).option('--join <invite>', 'enter by this link; needed while a peer runs on --data', notEmpty)

export function addMemberCommands(program: Command): void {
  visiting(program.command('decree'))
    .description('ban someone, or sign another decree; then list those that stand')
    .addArgument(new Argument('[kind]', 'left out, it only lists').choices(KINDS))
    .argument('[subject]', "a person's id, or for remove an object's")
    .option('--undo', 'lift that decree')
    .option('--json', 'print the list as JSON')
    .action(runDecree)
  const members = program.command('members').description("list a private world's members, and give or revoke invites")
  visiting(members.command('list'))
    .description('list who may come in, and by whose invite')
    .option('--json', 'print the list as JSON')
    .action(async (flags: Flags) => print(flags, await visit(flags, peer => peer.members()), memberLine))
  asPerson(members.command('invite'))
    .description('print a new invite, which can expire and be revoked by itself')
    .argument('<link>', 'any invite or link to the world; the new one leads to the same peers', notEmpty)
    .option('--expires-in <seconds>', 'admit newcomers only for so long', numberIn(1, MAX_INVITE_SECONDS))
    .action(runInvite)
  visiting(members.command('revoke'))
    .description('have an invite admit nobody new')
    .argument('<invite>', 'the invite, its link, or its id from the list', notEmpty)
    .option('--expel', 'also put out those who came by it, and their guests')
    .action((invite: string, flags: Flags) => visit(flags, peer => peer.revokeInvite(invite, { expel: flags.expel })))
}
