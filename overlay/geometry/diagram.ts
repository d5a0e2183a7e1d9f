// Whole Voronoi diagrams and Delaunay graphs. A peer's own cell, which it redoes many times a second, is in star.ts.
import { Delaunay } from 'd3-delaunay'

type Point = readonly [x: number, z: number]

/** d3-delaunay takes tiny triangles for collinear and loses digits far out, so it gets points near the origin. */
function triangulate(sites: readonly Point[], centre: Point, scale: number): Delaunay<Point> {
  return new Delaunay(Float64Array.from(sites.flatMap(([x, z]) => [(x - centre[0]) * scale, (z - centre[1]) * scale])))
}

function scaleFor(sites: readonly Point[]): number {
  const spread = sites.reduce((most, [x, z]) => Math.max(most, Math.abs(x - sites[0][0]), Math.abs(z - sites[0][1])), 0)
  return spread > 0 ? 1e6 / spread : 1
}

/** Each site's cell as a polygon, cut to the square that reaches `reach` metres from `centre`; empty if outside. */
export function voronoiCells(sites: readonly Point[], centre: Point, reach: number): Array<Array<[number, number]>> {
  if (sites.length === 0) return []
  const scale = scaleFor(sites)
  const edge = reach * scale
  const voronoi = triangulate(sites, centre, scale).voronoi([-edge, -edge, edge, edge])
  return sites.map((_, index) => {
    const closed: Delaunay.Polygon | null = voronoi.cellPolygon(index)
    return (closed ?? []).slice(1).map(([x, z]): [number, number] => [x / scale + centre[0], z / scale + centre[1]])
  })
}

/** Pairs of indices, the lower first, of sites whose cells touch. */
export function delaunayEdges(sites: readonly Point[]): Array<[number, number]> {
  if (sites.length < 2) return []
  const delaunay = triangulate(sites, sites[0], scaleFor(sites))
  return sites.flatMap((_, a) =>
    [...new Set(delaunay.neighbors(a))].filter(b => b > a).map((b): [number, number] => [a, b])
  )
}
