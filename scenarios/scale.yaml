# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Cost against the size of the world
description: >-
  A town grows while its density stays, at about 15 avatars in each radius. The full mesh, the ring and the broadcast
  stop where each peer's traffic makes larger runs impractical.
duration: 40
measureFrom: 25
seeds: 3
sweep:
  - { protocol: [vorld, server, grid, multicast, von], peers: [100, 300, 1000, 3000, 10000] }
  - { protocol: [broadcast, ring], peers: [100, 300, 1000] }
  - { protocol: [mesh], peers: [100] }
plots: [recall, drift, down, busiestUp, joinHops, joinSeconds]
quick:
  duration: 14
  measureFrom: 10
  seeds: 2
  sweep: { protocol: [vorld, server, broadcast], peers: [30, 60, 120] }
