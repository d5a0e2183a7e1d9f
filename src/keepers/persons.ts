// Everyone of whom this disk has a trace: as an author, an owner, a member of a shard or a moderator.
import { PERSON } from '../wire/ids.js'
import type { Keepers } from './keepers.js'

const NAMED = new RegExp(`\\b${PERSON}\\b`, 'g')

export function personsKnownTo({ items, ledger, archiveShards, decrees }: Keepers): string[] {
  const stored = [...items.all]
  const authors = stored.flatMap(item => items.proofsOf(item).flatMap(({ records }) => records.map(one => one.person)))
  const records = [ledger.table, ledger.copies.records, ledger.former.records].flatMap(({ keys }) => keys)
  const shards = [...archiveShards.directory.all].map(({ config }) => config)
  const members = [...shards, ...ledger.former.configs].flatMap(config => config.members)
  const named = [...stored.map(({ key }) => key), ...records, ...members].flatMap(text => text.match(NAMED) ?? [])
  return [...new Set([...decrees.inForce.moderators, ...decrees.inForce.keepers, ...authors, ...named])]
}
