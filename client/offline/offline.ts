// The page's side of the service worker in worker/sw.ts.

/**
 * Call it as the page starts. Returns a function to call once the page is in its world: only then is the worker
 * installed, since it downloads the whole page.
 */
export function prepareOffline(): () => void {
  // Plain HTTP has none, nor do some private windows.
  if (!('serviceWorker' in navigator)) return () => {}
  const { src } = document.querySelector<HTMLScriptElement>('script[type=module]')!
  // While this is held, a newer worker keeps the files of this version. Blocked storage refuses it.
  navigator.locks.request(`vorld-page:${src}`, { mode: 'shared' }, () => new Promise(() => {})).catch(() => {})

  const folder = new URL('./models/', location.href).href
  const models: string[] = []
  let worker: ServiceWorker | null = null
  new PerformanceObserver(fetched => {
    models.push(...fetched.getEntries().flatMap(({ name }) => (name.startsWith(folder) ? name : [])))
    if (models.length > 0) worker?.postMessage(models.splice(0))
  }).observe({ type: 'resource', buffered: true })

  const install = async (): Promise<void> => {
    await navigator.serviceWorker.register('./sw.js')
    worker = (await navigator.serviceWorker.ready).active
    worker?.postMessage(models.splice(0))
  }
  // It is refused under a self-signed certificate, for one.
  return () =>
    void install().catch((error: unknown) => console.warn('This page will not load without its host.', error))
}
