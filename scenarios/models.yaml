# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: The simulator's models against real libp2p
description: >-
  For `vorld swarm`. A town alone, with shared objects under edit, which gossipsub carries, and with look-ups, which
  kad-dht answers.
peers: 32
duration: 80
measureFrom: 40
objects: { count: 0, editsPerSecond: 10 }
seeds: 3
sweep:
  - { objects.count: [0, 200], lookUpsPerSecond: [0] }
  - { objects.count: [0], lookUpsPerSecond: [2] }
plots: [recall, up, gossipUp, objectRecall, lookUpRecall, lookUpRequests]
quick:
  peers: 6
  duration: 20
  measureFrom: 12
  seeds: 1
  sweep: { objects.count: [20], lookUpsPerSecond: [2] }
