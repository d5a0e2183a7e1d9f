# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Objects under churn
description: >-
  People come, build and go for good, in a town that drifts away from what was built. Afterwards every object is sought,
  and each owner who is present gives all of theirs away.
run: persistence
peers: 60
duration: 600
objects: { count: 2000 }
seeds: 3
sweep: { churn.stay: [60, 120, 300, 600] }
plots: [lost, failedGifts, diskShareMax, keeping]
quick:
  peers: 10
  duration: 30
  objects: { count: 40 }
  seeds: 2
  sweep: { churn.stay: [60, 300] }
