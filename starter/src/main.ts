import { enterWorld } from 'vorld'
import * as behaviours from './behaviours.ts'
import { play } from './player.ts'
import { showScores } from './scoreboard.ts'
import { showWorld } from './stage.ts'
import { steer } from './steering.ts'

const notice = document.getElementById('notice')!

function report({ message }: Error): void {
  notice.textContent = message
}

async function start(): Promise<void> {
  // A built page is its world's site. Before that, the founder beside Vite lets it in.
  const way = import.meta.env.DEV ? { invite: await (await fetch('/invite')).text() } : { site: location.href }
  const peer = await enterWorld({ ...way, data: 'game', behaviours: { ...behaviours } })
  notice.textContent = ''
  peer.on('rendezvous', ({ problem }) => (notice.textContent = problem))
  showWorld(peer)
  showScores(peer, document.getElementById('scores')!)
  steer(peer)
  if (import.meta.hot) {
    import.meta.hot.accept('./behaviours.ts', changed => changed && peer.define({ ...changed }))
    // To try things in the browser's console.
    Object.assign(window, { peer })
  }
  await play(peer, report)
}

start().catch(report)
