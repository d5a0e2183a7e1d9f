import { spawnSync } from 'node:child_process'

const RAISE_LOOPBACK = 'PATH="$PATH:/usr/sbin:/sbin"; (ip link set lo up || ifconfig lo up) 2>/dev/null && exec "$@"'

/**
 * WebRTC probes every network interface. So where Linux allows it, tests run in a namespace that has only loopback.
 * @param {string[]} command a program and its arguments
 * @returns {string[]} the command to run in its place
 */
export function onLoopback(command) {
  const unshare = ['--net', ...(process.getuid?.() === 0 ? [] : ['--map-root-user']), 'sh', '-c', RAISE_LOOPBACK, 'sh']
  return spawnSync('unshare', [...unshare, 'true']).status === 0 ? ['unshare', ...unshare, ...command] : command
}
