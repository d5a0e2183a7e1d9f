// SUMO's floating-car data in XML: time steps, each with the place of every vehicle, person and container.
import sax, { type Tag } from 'sax'
import { clockSeconds, decimal, shown } from './cells.js'
import { LineReader } from './lines.js'
import { metresIn, secondsIn } from './options.js'

const AGENTS = ['vehicle', 'person', 'container']
/** Only the settings that SUMO lists in a comment tell that places are longitudes and latitudes. */
const IN_DEGREES = /<fcd-output\.geo\s+value\s*=\s*["'](true|1|yes|on)["']/i
/** WGS 84's. */
const [EQUATOR_METRES, ECCENTRICITY_SQUARED] = [6_378_137, 0.00669438]
const RADIANS = Math.PI / 180

export function isXml(lines: readonly string[]): boolean {
  return /^\s*<(\?xml|!--|fcd-export)/.test(lines.find(line => line.trim() !== '') ?? '')
}

export class Sumo extends LineReader {
  private readonly parser = sax.parser(true)
  private hasRoot = false
  private seconds = NaN
  private isInDegrees = false
  private origin: readonly number[] | undefined

  constructor(...given: ConstructorParameters<typeof LineReader>) {
    super(...given)
    this.parser.onerror = ({ message }) => this.fail(`the XML is damaged or cut short (${message.split('\n')[0]})`)
    this.parser.oncomment = text => (this.isInDegrees ||= IN_DEGREES.test(text))
    this.parser.onopentag = tag => this.open(tag as Tag)
  }

  take(text: string, line: number): void {
    this.line = line
    this.parser.write(`${text}\n`)
  }

  finish(): void {
    this.parser.close()
  }

  private open({ name, attributes }: Tag): void {
    if (!this.hasRoot && name !== 'fcd-export')
      this.fail(`${shown(name)} is not floating-car data, which SUMO writes with --fcd-output`)
    this.hasRoot = true
    const text = (key: string): string => attributes[key]?.trim() || this.fail(`${name} has no ${key}`)
    const number = (key: string, value = decimal(text(key))): number =>
      Number.isNaN(value) ? this.fail(`${key} is ${shown(text(key))}, which is not a plain number`) : value
    if (name === 'timestep')
      this.seconds = clockSeconds(text('time')) ?? number('time') * (secondsIn(this.options) ?? 1)
    if (!AGENTS.includes(name)) return
    if (Number.isNaN(this.seconds)) this.fail(`${name} stands outside a timestep`)
    const [x, y] = this.inMetres(number('x'), number('y'))
    // Each kind has ids of its own.
    this.add(this.seconds, name === 'vehicle' ? text('id') : `${name} ${text('id')}`, x, y)
  }

  /** Degrees become metres east and north of the first place. */
  private inMetres(x: number, y: number): number[] {
    if (!this.isInDegrees) return [x, y].map(value => value * (metresIn(this.options) ?? 1))
    const [longitude, latitude] = (this.origin ??= [x, y])
    const flattening = 1 - ECCENTRICITY_SQUARED * Math.sin(latitude * RADIANS) ** 2
    const metres = (RADIANS * EQUATOR_METRES) / Math.sqrt(flattening)
    return [
      (x - longitude) * metres * Math.cos(y * RADIANS),
      ((y - latitude) * metres * (1 - ECCENTRICITY_SQUARED)) / flattening
    ]
  }
}
