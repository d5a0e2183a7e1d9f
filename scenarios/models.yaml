# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: The simulator's models against real libp2p
description: >-
  For `vorld swarm`. A town alone, with shared objects under edit, which gossipsub carries, and with look-ups, which
  kad-dht answers.
peers: 32
objects: { count: 0, editsPerSecond: 10 }
seeds: 3
sweep:
  - { objects.count: [0], lookUpsPerSecond: [0, 2], duration: [80], measureFrom: [40] }
  # Spawns begin a quarter of the way to measureFrom. On two cores the joins must be over by then.
  - { objects.count: [200], lookUpsPerSecond: [0], duration: [140], measureFrom: [100] }
plots: [recall, up, gossipUp, objectRecall, lookUpRecall, lookUpRequests]
quick:
  peers: 6
  duration: 20
  measureFrom: 12
  seeds: 1
  sweep: { objects.count: [20], lookUpsPerSecond: [2] }
