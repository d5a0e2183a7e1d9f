// The service worker, which loads the page when its host is gone. It answers only for its own folder, and each cache's
// name holds that folder, since several may share an origin. The build makes one classic script of it, so it imports nothing.
declare const self: ServiceWorkerGlobalScope
/** From scripts/offline-page.js: the page's script, and the integrity hash of each file by its path. */
declare const BUILD: { entry: string; hashes: Record<string, string> }

/** How long the host has to answer before the cache does. */
const HOST_MS = 3000
/** The files of a scene's 256 models, at 4 levels each. */
const MAX_MODEL_FILES = 1024
const [PAGE, WORLD] = ['index.html', 'world.json']

const { scope } = self.registration
const urlOf = (path: string): string => scope + path
/** Each version has a cache, named after its script. Its open pages hold a Web Lock of the same name. */
const VERSION = `vorld-page:${urlOf(BUILD.entry)}`
const ANY_VERSION = `vorld-page:${urlOf('assets/')}`
const [WORLD_CACHE, MODEL_CACHE] = [`vorld-world:${scope}`, `vorld-models:${scope}`]

const ignore = (): undefined => undefined
const cached = (cacheName: string, url: string): Promise<Response | undefined> => caches.match(url, { cacheName })
/** Some static hosts answer any path with the page. */
const isFile = ({ status, headers }: Response): boolean =>
  status === 200 && !headers.get('content-type')?.includes('html')
const isMissing = ({ status }: Response): boolean => status === 404 || status >= 500

/** Rejects if the host has altered the file. The browser's own cache may hold such a copy after the host is mended. */
function fetchIntact(path: string): Promise<Response> {
  const attempt = (cache: RequestCache): Promise<Response> =>
    fetch(urlOf(path), { integrity: BUILD.hashes[path], priority: 'low', cache })
  return attempt('default').catch(() => attempt('reload'))
}

/** Undefined unless the whole answer comes in time. */
async function askHost(path: string, redirect: RequestRedirect = 'follow'): Promise<Response | undefined> {
  try {
    const response = await fetch(urlOf(path), { cache: 'no-cache', redirect, signal: AbortSignal.timeout(HOST_MS) })
    const copy = response.clone()
    await response.arrayBuffer()
    return copy
  } catch {
    return undefined
  }
}

async function storeAssets(): Promise<void> {
  const cache = await caches.open(VERSION)
  // One at a time, to leave the line to the world's traffic.
  for (const path of Object.keys(BUILD.hashes)) {
    if (path === PAGE || (await cache.match(urlOf(path)))) continue
    await cache.put(urlOf(path), (await cachedAsset(urlOf(path))) ?? (await fetchIntact(path)))
  }
}

/** The page comes last, so a cache that has it is whole. */
async function storeVersion(): Promise<void> {
  await storeAssets()
  const page = await fetchIntact(PAGE)
  // A new response, since one that was redirected cannot answer a navigation.
  await (await caches.open(VERSION)).put(urlOf(PAGE), new Response(page.body, page))
}

async function versions(): Promise<string[]> {
  return (await caches.keys()).filter(name => name.startsWith(ANY_VERSION))
}

async function dropUnusedVersions(): Promise<void> {
  const { held = [] } = await navigator.locks.query()
  for (const version of await versions())
    if (version !== VERSION && !held.some(({ name }) => name === version)) await caches.delete(version)
}

/** An asset is named by its content, so any version's copy will do. */
async function cachedAsset(url: string): Promise<Response | undefined> {
  const copies = await Promise.all((await versions()).map(version => cached(version, url)))
  return copies.find(Boolean)
}

async function asset(path: string, request: Request): Promise<Response> {
  return (await cachedAsset(request.url)) ?? (path in BUILD.hashes ? fetchIntact(path) : fetch(request))
}

/** A page that differs is a new version, unless the host's worker still has the hash of this one. */
async function isAltered(page: Response): Promise<boolean> {
  const digest = await crypto.subtle.digest('SHA-384', await page.clone().arrayBuffer())
  const expected = BUILD.hashes[PAGE]
  if (`sha384-${btoa(String.fromCharCode(...new Uint8Array(digest)))}` === expected) return false
  return (await (await askHost('sw.js'))?.text())?.includes(expected) ?? false
}

async function page(path: string, request: Request): Promise<Response> {
  const stored = await cached(VERSION, urlOf(PAGE))
  if (!stored) return fetch(request)
  const fresh = await askHost(path + new URL(request.url).search, 'manual')
  return !fresh || isMissing(fresh) || (fresh.ok && (await isAltered(fresh))) ? stored : fresh
}

async function world(): Promise<Response | undefined> {
  const [fresh, cache] = await Promise.all([askHost(WORLD), caches.open(WORLD_CACHE)])
  if (fresh && isFile(fresh)) await cache.put(urlOf(WORLD), fresh.clone()).catch(ignore)
  // A host that has the page and no world has withdrawn it.
  else if (fresh?.ok || (fresh?.status === 404 && (await askHost(PAGE))?.ok)) await cache.delete(urlOf(WORLD))
  else return (await cache.match(urlOf(WORLD))) ?? fresh
  return fresh
}

/** Only the page can check a model. It asks with `cache: 'reload'` to replace a bad copy. */
async function model(request: Request): Promise<Response> {
  const cache = await caches.open(MODEL_CACHE)
  const stored = request.cache === 'reload' ? undefined : await cache.match(request.url)
  if (stored) return stored
  const fresh = await fetch(request)
  if (!isFile(fresh)) return fresh
  await cache.put(request.url, fresh.clone()).catch(ignore)
  for (const old of (await cache.keys()).slice(0, -MAX_MODEL_FILES)) await cache.delete(old)
  return fresh
}

function answer(request: Request): Promise<Response> | undefined {
  if (request.method !== 'GET' || !request.url.startsWith(scope)) return undefined
  const [path] = request.url.slice(scope.length).split(/[?#]/)
  if (request.mode === 'navigate') return path === '' || path === PAGE ? page(path, request) : undefined
  if (path === WORLD) return world().then(response => response ?? fetch(request))
  if (path.startsWith('assets/')) return asset(path, request)
  return path.startsWith('models/') ? model(request) : undefined
}

self.addEventListener('install', event => {
  event.waitUntil(Promise.all([storeVersion(), world()]).then(() => self.skipWaiting()))
})

self.addEventListener('activate', event => event.waitUntil(Promise.all([self.clients.claim(), dropUnusedVersions()])))

self.addEventListener('fetch', event => {
  const response = answer(event.request)
  if (response) event.respondWith(response)
})

// A page names the models that it has fetched, perhaps before this worker ran.
self.addEventListener('message', event => {
  const models = (event.data as string[]).map(url => model(new Request(url)))
  // Another application of this origin may have cleared its caches.
  const refilled = cached(VERSION, urlOf(PAGE)).then(stored => (stored ? undefined : storeVersion()))
  event.waitUntil(Promise.allSettled([refilled, ...models]))
})
