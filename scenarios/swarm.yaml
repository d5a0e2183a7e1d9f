# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: A town of real peers
description: Peers wander at about 15 in each radius, first on real libp2p over loopback and then in the simulator.
peers: 32
duration: 60
seeds: 1
plots: [recall, drift, up, frames, links, joinSeconds]
quick:
  peers: 6
  duration: 14
