// The scores of those in view.
import type { Peer } from 'vorld'
import { scoreOf } from './player.ts'

export function showScores(peer: Peer, list: HTMLElement): void {
  setInterval(() => {
    const players = [peer.avatar, ...peer.look().peers].sort((a, b) => scoreOf(b) - scoreOf(a))
    const rows = players.slice(0, 10).map(player => {
      const row = document.createElement('li')
      row.textContent = `${player.id === peer.id ? 'You' : player.name}: ${scoreOf(player)}`
      return row
    })
    list.replaceChildren(...rows)
  }, 200)
}
