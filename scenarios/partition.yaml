# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: A partition that heals
description: >-
  From 20 s, a random half of the peers is cut off from the rest. Recovery is the time from healing until 99.9% of
  neighbours are seen again; a protocol that never gets there has no mark in its plot.
peers: 500
duration: 130
measureFrom: 115
partition: { from: 20, to: 30 }
seeds: 5
sweep: { protocol: [vorld, server, von], partition.to: [23, 30, 50, 80] }
plots: [recoverySeconds, recall]
quick:
  peers: 30
  duration: 34
  measureFrom: 30
  partition: { from: 10, to: 12 }
  seeds: 2
  sweep: { protocol: [vorld, server, von], partition.to: [12, 20] }
