apiVersion: v2
name: cluster-autoscaler
description: The eksmith sandbox's stand-in for the cluster-autoscaler chart. It is not the real chart and runs nothing.
version: 0.0.0
