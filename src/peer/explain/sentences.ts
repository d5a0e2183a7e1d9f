// The words of an explanation.
import { shown } from '../../api/checks.js'
import type { Fault, SightReason, WaitReason } from '../../api/types.js'
import type { ObjectView } from '../../model/world.js'

export const objectNamed = ({ id, name }: Pick<ObjectView, 'id' | 'name'>): string =>
  name ? `${shown(name)} (${id})` : id

export const metresShown = (metres: number): string => `${metres.toFixed(metres < 10 ? 1 : 0)} m`

/** Each follows "… is not seen, because". */
export const UNSEEN: Record<Exclude<SightReason, 'in-view' | 'too-far'>, string> = {
  container: 'the wall of a container is between the two',
  unknown: 'this peer knows nothing by that id or name: it is far away, was removed, or never existed',
  gone: 'it is no longer where this peer last knew it',
  banned: 'its person is banned',
  removed: 'it was removed',
  revised: 'a revision of the world has left it out of the scene',
  stowed: 'its owner has taken it into their inventory',
  expired: 'it was not lasting, and the peer that made it has gone',
  decree: 'a decree has removed it',
  home: 'it stands in the home of someone who has not made its owner a guest',
  'no-avatar': 'it has no avatar',
  quarantined: 'it was caught cheating, and is refused for a while',
  arriving: 'one of the two has only just arrived',
  alone: 'it has no link to any other peer'
}

/** Each follows "… waits". */
export const WAITS_FOR: Record<WaitReason, string> = {
  witnesses: 'for other peers to confirm that they hold it',
  authority: "for an answer from the object's authority",
  archive: 'for an answer from the peers that store it',
  voters: "for an answer from the ledger's voters",
  conflict: 'for its turn, since other transactions changed what it read',
  'no-quorum': 'for the ledger, which is paused',
  handover: 'for the ledger, which is paused',
  forked: 'for the ledger, which is stopped'
}

export function lackOf({ problem, behaviour }: Fault): string {
  return `${problem === 'missing-behaviour' ? 'lacks' : 'has an older version of'} the behaviour ${shown(behaviour)}`
}

/** Follows the object's name. */
export function unrunBecause(fault: Fault): string {
  const remedy = fault.problem === 'missing-behaviour' ? 'give it to enterWorld in "behaviours"' : 'load the newer code'
  return `rests, since this peer ${lackOf(fault)} and no other peer runs it; ${remedy}`
}
