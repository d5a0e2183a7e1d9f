// Two peers share a lamp and a ball, with no networking code: `node examples/objects.js`.
import { enterWorld } from 'vorld'
import behaviours from './behaviours.js'

const ann = await enterWorld({ name: 'Ann', behaviours })
const bo = await enterWorld({ name: 'Bo', behaviours, invite: ann.invite })

bo.on('add', object => {
  console.log(`Bo sees the ${object.name}`)
  if (object.name === 'lamp') void object.tell('next')
  else object.props.color = 'blue'
})

const lamp = await ann.spawn({ name: 'lamp', position: [2, 0.5, 0], behaviours: [{ type: 'palette' }] })
const ball = await ann.spawn({ name: 'ball', position: [0, 5, 9], shape: 'sphere', body: 'dynamic', shared: true })

ann.on('change', () => {
  if (ball.position[1] > 0.6 || ball.props.color !== 'blue' || lamp.props.color !== 'green') return
  console.log('The lamp is green, and the blue ball has landed')
  for (const peer of [ann, bo]) void peer.leave()
})
