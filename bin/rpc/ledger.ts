// The JSON-RPC methods for the ledger. Each method of a transaction is a call of its own, and a step of `transact`.
import { z } from 'zod'
import type { Decree, Json, NameTarget, OfferTerms, Peer, Transaction } from '../../src/index.js'
import { mapOf, method, Nothing, Vector } from './method.js'
import type { Methods } from './server.js'

const MAX_STEPS = 64

type Step = (transaction: Transaction) => unknown

const text = z.string()
const Props = mapOf<Record<string, Json>>()

function step<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (transaction: Transaction, params: z.infer<z.ZodObject<Shape>>) => unknown
): z.ZodType<Step> {
  return z.strictObject(shape).transform(params => (transaction: Transaction) => run(transaction, params) ?? null)
}

export function ledgerMethods(peer: Peer): Methods {
  const here = (): z.infer<typeof Vector> => peer.avatar.position
  const steps: Record<string, z.ZodType<Step>> = {
    get: step({ id: text }, (t, { id }) => t.get(id)),
    compareAndSet: step({ id: text, expected: Props, props: Props.default({}) }, (t, p) =>
      t.compareAndSet(p.id, p.expected, p.props)
    ),
    give: step({ id: text, to: text }, (t, { id, to }) => t.give(id, to)),
    take: step({ id: text }, (t, { id }) => t.take(id)),
    drop: step({ id: text, position: Vector.default(here) }, (t, { id, position }) => t.drop(id, position)),
    count: step({ counter: text, person: text.optional() }, (t, { counter, person }) => t.count(counter, person)),
    pay: step({ counter: text, amount: z.number(), to: text }, (t, p) => t.pay(p.counter, p.amount, p.to)),
    issue: step({ counter: text, amount: z.number(), to: text.optional() }, (t, p) =>
      t.issue(p.counter, p.amount, p.to)
    ),
    resolve: step({ path: text }, (t, { path }) => t.resolve(path)),
    name: step({ path: text, target: mapOf<NameTarget>().nullable() }, (t, { path, target }) => t.name(path, target)),
    home: step({ person: text.optional() }, (t, { person }) => t.home(person)),
    accept: step({ offer: text }, (t, { offer }) => t.accept(offer)),
    withdraw: step({ offer: text }, (t, { offer }) => t.withdraw(offer))
  }
  // `set` is only a step: the method of that name edits a live object.
  const set = step({ id: text, props: Props }, (t, { id, props }) => t.set(id, props))
  const [first, ...others] = Object.entries({ ...steps, set }).map(([name, params]) =>
    z.strictObject({ method: z.literal(name), params: params.prefault({}) })
  )
  const Transact = z.strictObject({ steps: z.array(z.discriminatedUnion('method', [first, ...others])).max(MAX_STEPS) })
  const Top = z.strictObject({ counter: text, limit: z.number().optional() })
  const Claim = z.strictObject({ position: Vector.optional(), guests: z.array(text).optional() })

  return new Map([
    ...Object.entries(steps).map(([name, params]) => [name, method(params, run => peer.transact(run))] as const),
    ['transact', method(Transact, ({ steps }) => peer.transact(t => steps.map(({ params: run }) => run(t))))],
    ['inventory', method(Nothing, () => peer.inventory())],
    ['balances', method(Nothing, () => peer.balances())],
    ['topHolders', method(Top, ({ counter, limit }) => peer.topHolders(counter, limit))],
    ['offer', method(mapOf<OfferTerms>(), async terms => ({ offer: await peer.offer(terms) }))],
    ['readOffer', method(z.strictObject({ offer: text }), ({ offer }) => peer.readOffer(offer))],
    ['claimHome', method(Claim, claim => peer.claimHome(claim))],
    ['leaveHome', method(Nothing, () => peer.claimHome(null))],
    ['decree', method(mapOf<Decree>(), decree => peer.decree(decree))]
  ])
}
