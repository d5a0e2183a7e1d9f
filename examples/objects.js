// Two peers share a counter and a ball, with no networking code: `node examples/objects.js`.
import { enterWorld } from 'vorld'
import behaviours from './counter.js'

const ann = await enterWorld({ name: 'Ann', behaviours })
const bo = await enterWorld({ name: 'Bo', behaviours, invite: ann.invite })

bo.on('add', object => {
  console.log(`Bo sees the ${object.name}`)
  if (object.name === 'counter') return object.tell('add', 3)
  object.props.colour = 'red'
})
ann.on('event', ({ object, name, data }) => console.log(`Ann's ${object.name}: ${name} ${data}`))

const counter = await ann.spawn({ name: 'counter', position: [2, 0.5, 0], behaviours: [{ type: 'counter' }] })
const ball = await ann.spawn({ name: 'ball', position: [0, 5, 9], shape: 'sphere', body: 'dynamic', shared: true })

ann.on('change', async () => {
  if (ball.position[1] > 0.6 || !ball.props.colour || !counter.props.count) return
  console.log(`The ${ball.props.colour} ball has landed`)
  await Promise.all([ann.leave(), bo.leave()])
})
