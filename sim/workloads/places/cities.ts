// The built-in places. The weights put a third of the peers in the Americas, a third in Europe and Africa, and a third
// in Asia and Oceania. They are a guess at a worldwide game's, and no census.
import type { Site } from './globe.js'

export const CITIES: Readonly<Record<string, Site>> = {
  'New York': [40.7, -74, 6],
  'Los Angeles': [34.1, -118.2, 5],
  Chicago: [41.9, -87.6, 3],
  Dallas: [32.8, -96.8, 3],
  Toronto: [43.7, -79.4, 2],
  Seattle: [47.6, -122.3, 2],
  Miami: [25.8, -80.2, 2],
  'Mexico City': [19.4, -99.1, 3],
  Bogotá: [4.7, -74.1, 1],
  'São Paulo': [-23.6, -46.6, 4],
  'Buenos Aires': [-34.6, -58.4, 2],

  London: [51.5, -0.1, 5],
  Paris: [48.9, 2.4, 4],
  Frankfurt: [50.1, 8.7, 5],
  Madrid: [40.4, -3.7, 3],
  Milan: [45.5, 9.2, 3],
  Stockholm: [59.3, 18.1, 2],
  Warsaw: [52.2, 21, 3],
  Moscow: [55.8, 37.6, 3],
  Istanbul: [41, 29, 2],
  Cairo: [30, 31.2, 1],
  Lagos: [6.5, 3.4, 1],
  Johannesburg: [-26.2, 28, 1],

  Dubai: [25.2, 55.3, 1],
  Mumbai: [19.1, 72.9, 3],
  Delhi: [28.6, 77.2, 2],
  Bangkok: [13.8, 100.5, 2],
  Singapore: [1.4, 103.8, 2],
  Jakarta: [-6.2, 106.8, 3],
  Manila: [14.6, 121, 2],
  'Hong Kong': [22.3, 114.2, 3],
  Shanghai: [31.2, 121.5, 4],
  Seoul: [37.6, 127, 4],
  Tokyo: [35.7, 139.7, 5],
  Sydney: [-33.9, 151.2, 2]
}
