# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Churn
description: Peers stay for an exponential time and then crash in silence, and others enter elsewhere.
peers: 500
duration: 60
measureFrom: 20
churn: { exit: crash }
seeds: 5
sweep: { protocol: [vorld, server, multicast, von], churn.stay: [15, 30, 60, 120, 300] }
plots: [recall, ghosts, up, joinSeconds]
quick:
  peers: 40
  duration: 18
  measureFrom: 10
  seeds: 2
  sweep: { protocol: [vorld, von], churn.stay: [15, 30, 120] }
