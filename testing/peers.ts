// `enterWorld` on the model network: the library's own decisions and its own `Peer`, with a model of the welcome.
import type { Contact } from '../overlay/index.js'
import { VorldError } from '../src/api/errors.js'
import type { EnterOptions, Peer } from '../src/api/types.js'
import { firstOf, ignore, within } from '../src/async/signals.js'
import { isOpenedBy } from '../src/identity/definition.js'
import { KEY_BYTES, personFrom, personOf } from '../src/identity/keys.js'
import type { StackInputs } from '../src/peer/driver/stack.js'
import { beside, ENTER_MS, INVITED_MS } from '../src/peer/entry/arrival.js'
import { decideIntent, type Intent } from '../src/peer/entry/intent.js'
import { enrol } from '../src/peer/entry/enrolment.js'
import { settingsAtStart } from '../src/peer/entry/network.js'
import { checkedOptions } from '../src/peer/entry/options.js'
import type { Start } from '../src/peer/entry/start.js'
import { createPeer } from '../src/peer/peer.js'
import { loadModelTools } from '../src/platform/node/load-model-tools.js'
import { loadScene } from '../src/platform/node/load-scene.js'
import { ProofCache } from '../src/world/index.js'
import { Dht } from '../sim/models/dht/dht.js'
import { REDIAL_MS, type Network } from '../sim/models/network/network.js'
import { PeerRecords } from '../sim/models/peer-records.js'
import { ModelDoor } from './door.js'
import { Folder } from './folder.js'
import { signingCheaply, verifyCheaply } from './signatures.js'
import { ModelStack } from './stack.js'
import { runWhileAwaited, type VirtualTime } from './virtual-time.js'

const nothingElse = (): Promise<never> =>
  Promise.reject(new VorldError('unreachable', 'A simulation has no codes, relays or sites; enter by an invite.'))

/** Every simulated peer can be dialled, so it needs no other way in. */
const NO_OTHER_WAYS = {
  codes: { create: nothingElse, answer: nothingElse, accept: nothingElse },
  rendezvous: { urls: [], problem: null, test: nothingElse, serve: ignore, review: ignore, stop: ignore },
  reach: {
    within: (contact: Contact) => contact,
    takeRelays: ignore,
    onExposed: ignore,
    isExposed: false,
    isOutward: false
  }
}

export class Peers {
  /** All that have entered, those that have gone included. */
  readonly entered = new WeakMap<Peer, { index: number; crash: () => void }>()
  private readonly folders = new Map<string, Folder>()
  private readonly worlds = new Map<string, { dht: Dht; proofs: ProofCache }>()
  private readonly contacts: PeerRecords
  private count = 0

  constructor(
    private readonly network: Network<ModelStack, ModelStack>,
    private readonly time: VirtualTime
  ) {
    this.contacts = new PeerRecords(time.random)
  }

  async enter(options: EnterOptions): Promise<Peer> {
    const { network, time: runtime } = this
    const settings = checkedOptions(options)
    const { at, behaviours, signal = new AbortController().signal } = settings
    if (settings.code || settings.site) await nothingElse()
    const named = settings.world?.scene
    const scene = named === undefined ? undefined : await runtime.outside(loadScene(named, behaviours))
    for (const warning of scene?.warnings ?? []) console.warn(warning)
    const folder = this.folderOf(settings.data)
    const { index, peerRecord } = folder
    const store = folder.open(runtime)
    let undo = store.close
    try {
      const person = signingCheaply(personFrom(store.secrets.person))
      const intent = decideIntent(settings, scene, store, person, this.bytes)
      const latest = settingsAtStart(intent, settings, store, person, NO_OTHER_WAYS.reach, () => runtime.wallTime())
      const { definitions } = latest
      const enrolment = enrol(intent, store, person, { now: () => runtime.wallTime() / 1000, draw: this.bytes })
      const door = new ModelDoor(personOf(person.key), enrolment.roster, runtime)
      const { role, definition, position, contacts } = await this.findStart(intent, index, door, signal)
      enrolment.confirm(definition, role === 'founder')
      latest.confirm(definition)
      const { dht, proofs } = this.sharedIn(intent.worldId)
      const connect = (inputs: StackInputs): ModelStack =>
        new ModelStack(
          { network, dht, index, peerRecord, random: runtime.random, door, revised: [latest.latest, definitions] },
          inputs
        )
      const endpoint = { addresses: peerRecord.addresses.map(bytes => ({ bytes })) }
      const models = {
        runtime,
        connect,
        verify: verifyCheaply,
        proofs,
        key: peerRecord.key,
        endpoint,
        ...NO_OTHER_WAYS
      }
      const disk = await store.openDisk(intent.worldId)
      const means = {
        platform: { loadScene, loadModelTools },
        store,
        disk,
        person,
        door,
        settings: latest.latest,
        definitions
      }
      const world = {
        definition: definitions.definition,
        secret: intent.secret,
        contacts,
        isFounding: intent.kind === 'found'
      }
      const { peer, driver, revisions, settle } = createPeer({
        ...settings,
        ...models,
        ...means,
        ...world,
        position: at ?? position
      })
      undo = () => peer.leave()
      const crash = (): void => {
        driver.stack.cut()
        void store.close()
        // Nothing of this gets out. It only answers the calls that wait.
        driver.depart()
        void peer.leave()
      }
      this.entered.set(peer, { index, crash })
      runWhileAwaited(peer, runtime)
      revisions.begin({ ...settings.world, scene })
      await firstOf([signal, door.notices.expelled], async either => {
        await settle(role, ENTER_MS, either)
        await door.gate?.catchUp()
      })
      signal.throwIfAborted()
      return peer
    } catch (error) {
      await undo()
      throw signal.aborted
        ? new VorldError('aborted', 'Entering the world was given up.', { cause: signal.reason })
        : error
    }
  }

  private readonly bytes = (length: number): Uint8Array => Uint8Array.from({ length }, () => 256 * this.time.random())

  private folderOf(name: string | undefined): Folder {
    const known = name === undefined ? undefined : this.folders.get(name)
    if (known?.isOpen) throw new VorldError('data-in-use', `The data folder ${name} is in use by another peer.`)
    if (known) return known
    const index = this.count++
    const secrets = { person: this.bytes(KEY_BYTES), peer: this.bytes(KEY_BYTES) }
    const folder = new Folder(name, index, this.contacts.first(index, ''), secrets)
    if (name !== undefined) this.folders.set(name, folder)
    return folder
  }

  private sharedIn(worldId: string): { dht: Dht; proofs: ProofCache } {
    const shared = this.worlds.get(worldId) ?? { dht: new Dht(this.network), proofs: new ProofCache() }
    this.worlds.set(worldId, shared)
    return shared
  }

  private async findStart(intent: Intent, index: number, door: ModelDoor, signal: AbortSignal): Promise<Start> {
    const alone = { role: 'founder', position: [0, 0, 0], contacts: intent.remembered } satisfies Partial<Start>
    if (intent.kind !== 'join') return { ...alone, definition: intent.definition }
    const others = intent.invite.contacts.filter(({ key }) => this.network.peerAt(key)?.index !== index)
    const contacts = [...others, ...intent.remembered]
    const ask = (until: AbortSignal): Promise<ModelStack> => this.hostAmong(contacts, index, until)
    const host = await within(INVITED_MS, signal, ask, this.time).catch(() => signal.throwIfAborted())
    if (!host) {
      if (intent.fallback) return { ...alone, definition: intent.fallback, contacts }
      throw new VorldError('unreachable', "The invite's peer has gone, is cut off, or is not in this simulation.")
    }
    const refusal = host.parts.door.refusalOf(door)
    if (refusal) throw refusal
    const { definition, position } = host.offered!()
    if (!isOpenedBy(definition, intent.secret))
      throw new VorldError('bad-invite', "The invite lacks its world's secret.")
    return { role: 'joiner', definition, position: beside(position, definition, this.time.random), contacts }
  }

  /** It takes a dial and one more round trip. */
  private hostAmong(contacts: readonly Contact[], index: number, until: AbortSignal): Promise<ModelStack> {
    const { network, time } = this
    const { paths, settings } = network
    const answers = (host?: ModelStack): boolean =>
      !!host?.isAlive && !!host.offered && paths.canConnect(index, host.index)
    return new Promise(resolve => {
      const dial = (): void => {
        if (until.aborted) return
        const host = contacts.map(({ key }) => network.peerAt(key)).find(answers)
        if (!host) return void time.after(REDIAL_MS, dial)
        const takesMs = paths.roundTripsMs(paths.between(index, host.index), settings.dialRtts + 1)
        time.after(takesMs, () => (answers(host) ? resolve(host) : dial()))
      }
      dial()
    })
  }
}
