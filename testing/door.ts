// Keeping people out, on the model network. The roster and the judgements are the library's; only their carriage is modelled.
import type { PeerRecord } from '../overlay/index.js'
import type { VorldError } from '../src/api/errors.js'
import type { Runtime } from '../src/async/runtime.js'
import { ignore, sharedController, within } from '../src/async/signals.js'
import { CATCH_UP_MS, errorFor, judge, noticeFor, provenBy } from '../src/members/exclusion.js'
import type { Exclusion } from '../src/members/membership.js'
import type { Roster } from '../src/members/roster.js'
import type { DecreeBook } from '../src/model/keeping.js'
import type { PeerDoor } from '../src/peer/members.js'
import type { LinkEnd } from '../sim/models/network/link.js'
import type { ModelStack } from './stack.js'

export class ModelDoor implements PeerDoor {
  readonly notices: PeerDoor['notices']
  readonly gate: PeerDoor['gate']
  private readonly shutOut = sharedController()
  /** The overlay refuses these again without a word, and the first notice may have been lost. */
  private readonly told = new Set<number>()
  private book: DecreeBook | undefined
  private stack: ModelStack | undefined

  constructor(
    readonly person: string,
    private readonly roster: Roster | undefined,
    private readonly runtime: Runtime
  ) {
    this.notices = {
      expelled: this.shutOut.signal,
      use: book => (this.book = book),
      turnedAway: ({ key }: Pick<PeerRecord, 'key'>) => {
        const far = this.stack!.parts.network.peerAt(key)
        if (!far) return
        this.told.add(far.index)
        this.connectedTo(far)
      }
    }
    const swapAll = (): Promise<unknown> => Promise.all(this.links.map(end => this.swap(end)))
    const catchUp = (): Promise<unknown> => within(CATCH_UP_MS, undefined, swapAll, runtime).catch(ignore)
    this.gate = roster && { roster, catchUp, impostors: () => [] }
  }

  serve(stack: ModelStack): void {
    this.stack = stack
    this.roster?.onChange(() => this.links.forEach(end => this.meet(end)))
  }

  connectedTo(far: ModelStack): void {
    if (this.told.has(far.index) && this.book?.inForce.banned.has(far.parts.door.person))
      this.tell(far, { reason: 'banned' })
  }

  meet(end: LinkEnd): void {
    if (this.roster) void this.swap(end)
  }

  /** For a newcomer that asks for the world. */
  refusalOf(guest: ModelDoor): VorldError | undefined {
    const exclusion = this.exclusionOf(guest)
    return exclusion && errorFor(exclusion)
  }

  private get links(): LinkEnd[] {
    return [...this.stack!.ends.values()].filter(({ isOpen }) => isOpen)
  }

  private exclusionOf({ person, roster }: ModelDoor): Exclusion | undefined {
    if (this.roster) return judge(this.roster, person, roster?.credentials ?? [])
    return this.book?.inForce.banned.has(person) ? { reason: 'banned' } : undefined
  }

  /** Each end judges the other. Two members then exchange their rosters. */
  private async swap(end: LinkEnd): Promise<void> {
    const far = await this.stack!.reach(end)
    if (!far) return
    const other = far.parts.door
    const [theirs, own] = [this.exclusionOf(other), other.exclusionOf(this)]
    if (theirs) this.tell(far, theirs)
    if (own) other.tell(this.stack!, own)
    if (theirs ?? own) return this.stack!.hangUp(end)
    this.roster!.take(other.roster!.all)
    other.roster!.take(this.roster!.all)
  }

  private tell(far: ModelStack, exclusion: Exclusion): void {
    const { index, parts } = this.stack!
    const { paths } = parts.network
    const { person, book, roster, shutOut } = far.parts.door
    const notice = noticeFor(person, exclusion, this.book)
    this.runtime.after(paths.reliableTransitMs(paths.between(index, far.index)), () => {
      const error = book && !paths.isCut(index, far.index) && provenBy(notice, person, book, roster)
      if (error) shutOut.abort(error)
    })
  }
}
