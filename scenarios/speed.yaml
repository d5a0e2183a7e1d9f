# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Fast movers
description: 100 peers on random waypoints in a square kilometre, with a radius of 100 m, 100 ms a hop and free dials.
peers: 100
duration: 60
measureFrom: 15
world: { size: 1000, aoi: 100 }
movement: { model: waypoints }
network: { latency: [100], dialRtts: 0 }
seeds: 5
sweep: { protocol: [vorld, server, von], movement.speed: [2, 10, 50, 100, 250] }
plots: [recall, drift, up, dials]
quick:
  peers: 30
  duration: 12
  measureFrom: 8
  world: { size: 550 }
  seeds: 2
  sweep: { protocol: [vorld, von], movement.speed: [10, 50, 100] }
