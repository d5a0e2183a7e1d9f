# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: A plaza that fills
description: Everyone is in a square of 50 m, and so nearly all are in each other's radius.
duration: 28
measureFrom: 20
world: { size: 50, maxSpeed: 2 }
movement: { speed: 1.4 }
seeds: 3
sweep:
  - { protocol: [vorld, server, multicast, von-shrinking], peers: [30, 100, 300, 1000] }
  - { protocol: [von], peers: [30, 100, 300] }
plots: [recall, drift, up, upWithHeaders, busiestUp, links]
quick:
  duration: 12
  measureFrom: 9
  seeds: 2
  sweep: { protocol: [vorld, server, von], peers: [15, 30, 60] }
