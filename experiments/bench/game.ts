// What a game's test costs under `vorld/testing`. Players run to coins, a referee pays for each, and they save their scores.
// Usage: npm run bench:testing -- [players] [seconds] [the arena's side in metres]
import { createBot, createSimulation, type Peer, type Vector3 } from '../../testing/index.js'

const [players = 50, seconds = 600, side = 300] = process.argv.slice(2).map(Number)
const COINS = 20

const sim = createSimulation({ seed: 1, loss: 0.01 })
const anywhere = (across = side): Vector3 => [across * (sim.random() - 0.5), 0, across * (sim.random() - 0.5)]
const referee = await sim.enterWorld({ name: 'Referee', data: 'referee' })
const totals = { coins: 0, saves: 0, refusals: 0 }
const refused = (): number => totals.refusals++

async function dropCoin(): Promise<void> {
  const position = anywhere(Math.min(side, referee.world.aoi))
  await referee.spawn({ name: 'coin', position, behaviours: [{ type: 'trigger', radius: 2 }] })
}

const taken = new Set<string>()
referee.on('event', ({ object, name, by }) => {
  if (name !== 'entered' || by === null || taken.has(object.id)) return
  taken.add(object.id)
  const paid = referee.transact(transaction => transaction.issue('coins', 1, by)).then(() => totals.coins++)
  Promise.all([object.remove(), dropCoin(), paid]).catch(refused)
})

async function play(player: Peer): Promise<never> {
  const bot = createBot(player)
  for (let trips = 1; ; trips++) {
    const coin = player.look().objects.find(() => sim.random() < 0.03)
    await bot.goTo(coin ? [...coin.position] : anywhere())
    await player.save('trips', trips).then(() => totals.saves++, refused)
  }
}

await Promise.all(Array.from({ length: COINS }, dropCoin))
const peers: Peer[] = []
for (let count = 0; count < players; count++)
  peers.push(await sim.enterWorld({ invite: referee.invite, at: anywhere() }))
for (const peer of peers) void play(peer)
await sim.run(seconds)
sim.close()

const { user, system } = process.cpuUsage()
const inView = peers.reduce((sum, peer) => sum + peer.stats().seen, 0) / players
console.log({ players, seconds: sim.now, inView, ...totals, cpuSeconds: Math.round((user + system) / 1e5) / 10 })
