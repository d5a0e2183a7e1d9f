import { z } from 'zod'
import { spun } from '../../../../overlay/index.js'
import { define } from './define.js'
import { turnAbout } from './motion.js'

export const follower = define(z.strictObject({ turn: z.number().min(-360).max(360).default(0) }), {
  moves: true,
  events: {},
  tick(self) {
    const { follows } = self.props
    const leader = typeof follows === 'string' ? self.locate(follows) : undefined
    if (!leader) return self.move({})
    const turn = turnAbout([0, 1, 0], self.settings.turn, leader.rotation)
    self.move({ ...leader, rotation: spun(leader.rotation, turn, 1) })
  }
})
