// Run `node examples/hello.js` to found a world, then run it again with the link that it prints.
import { enterWorld } from 'vorld'

const invite = process.argv[2]
const peer = await enterWorld({ invite, name: invite ? 'Guest' : 'Host' })
console.log(`Join me at ${peer.url}`)

peer.on('enter', avatar => peer.chat(`Hello, ${avatar.name}!`))
peer.on('chat', ({ from, text }) => console.log(`${from.name}: ${text}`))
peer.on('leave', avatar => console.log(`${avatar.name} is gone`))

peer.move({ position: peer.avatar.position, velocity: [0.2, 0, 0] })
process.once('SIGINT', () => void peer.leave())
