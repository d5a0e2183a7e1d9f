# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Falling blocks
description: One peer drops a tower of blocks in Rapier, and the peers that are swept watch it. Bytes are those during the fall.
run: physics
objects: { count: 1350 }
seeds: 3
sweep: { peers: [2, 5, 15, 50] }
plots: [down, upMax, bodyError, lag]
quick:
  objects: { count: 90 }
  seeds: 2
  sweep: { peers: [2, 5] }
