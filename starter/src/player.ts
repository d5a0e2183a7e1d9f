// The rules that a player applies to themselves. They need only a `Peer`, so they run in the page and in tests alike.
import type { Avatar, Peer } from 'vorld'

export function scoreOf({ props }: Avatar): number {
  return typeof props.score === 'number' ? props.score : 0
}

/** Resolves once the player's saved score is back. */
export async function play(peer: Peer, onError: (error: Error) => void = console.error): Promise<void> {
  const saved = peer.saved('score')
  let change = 0
  let score: number | undefined

  // The avatar's property shows the score to those who are near, and the saved value outlasts the visit.
  function settle(): void {
    if (score === undefined) return
    score = Math.max(0, score + change)
    change = 0
    peer.setProps({ score })
    peer.save('score', score).catch(onError)
  }

  peer.on('event', ({ name, data, by, source }) => {
    if (source !== 'behaviour' || name !== 'scored' || by !== peer.id) return
    change += Number(data)
    settle()
  })
  score = Number(await saved)
  settle()
}
