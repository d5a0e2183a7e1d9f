// What one commit adds to the bytes that all peers send, among five named voters, two learners and one more visitor.
import { createSimulation, sum } from '../../../sim/index.js'
import type { Answer, Transaction } from '../../../src/world/index.js'

const VOTERS = 5
const PEERS = 8
const COMMITS = 8
/** So far apart that no two share a message, and that each traded object is saved by itself. */
const GAP_MS = 3000
/** For what follows late, such as a witness's word to the archive. */
const TAIL_MS = 16_000

/** On streams and links together, and less what the same peers send while idle. */
export function bytesPerCommit(seed: number): Record<'payment' | 'trade', number> {
  const simulation = createSimulation({ seed, objects: {} })
  const peers = Array.from({ length: PEERS }, (_, index) => {
    simulation.runFor(50)
    return simulation.add([12 * Math.cos(2.4 * index), 0, 12 * Math.sin(2.4 * index)])
  })
  const [founder, seller, buyer] = [peers[0], ...peers.slice(-2)]
  const answerOf = <T>(call: (done: Answer<T>) => void): T => {
    const answers: Array<Parameters<Answer<T>>[0]> = []
    call(answer => answers.push(answer))
    while (answers.length === 0) simulation.runFor(20)
    if (answers[0].refusal) throw answers[0].refusal
    return answers[0].value
  }
  const transact = ({ world, now }: typeof founder, run: (transaction: Transaction) => void): unknown =>
    answerOf(done => world.keeping.transact(now, run, done))
  const bytesOf = (commit: (index: number) => unknown): number => {
    const sent = (): number => sum(peers.map(({ traffic, streamTraffic }) => traffic.sent + streamTraffic.sent))
    const [before, fromMs] = [sent(), simulation.now]
    for (let index = 0; index < COMMITS; index++) {
      commit(index)
      simulation.runUntil(fromMs + (index + 1) * GAP_MS)
    }
    simulation.runFor(TAIL_MS)
    return (sent() - before) / COMMITS
  }

  simulation.runFor(8000)
  for (const { peerRecord } of peers.slice(1, VOTERS))
    answerOf(done => founder.world.keeping.decree(founder.now, { keeper: peerRecord.id }, done))
  transact(founder, transaction => transaction.issue('coins', 1000, buyer.peerRecord.id))
  const wares = Array.from({ length: COMMITS }, (_, x) => seller.world.spawn(seller.now, { position: [x, 0.5, 1] }))
  simulation.runFor(30_000)
  if (founder.world.keeping.stats.voters.length !== VOTERS) throw new Error('the keepers do not all vote')
  const idle = bytesOf(() => {})
  const payment = bytesOf(() => transact(buyer, transaction => transaction.pay('coins', 1, seller.peerRecord.id)))
  const trade = bytesOf(index => {
    const terms = { give: { objects: [wares[index]] }, want: { counters: { coins: 1 } }, to: buyer.peerRecord.id }
    const offer = answerOf<string>(done => seller.world.keeping.offer(seller.now, terms, done))
    transact(buyer, transaction => transaction.accept(offer))
  })
  return { payment: payment - idle, trade: trade - idle }
}
