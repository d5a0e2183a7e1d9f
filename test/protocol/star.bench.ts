// One site's Voronoi neighbours among the 20 links, or the 1,000 peers, that it may know.
import { Delaunay } from 'd3-delaunay'
import { bench, describe } from 'vitest'
import { star } from '../../overlay/geometry/star.js'
import { seededRandom } from '../../overlay/index.js'

describe.each([20, 1000])('%i sites', count => {
  const sites = Float64Array.from({ length: 2 * count }, seededRandom(1))
  const out = new Int32Array(count)
  const delaunay = new Delaunay(sites)
  bench('star', () => void star(sites[0], sites[1], sites, count, out))
  bench('d3-delaunay, updated in place', () => void Array.from(delaunay.update().neighbors(0)))
})
