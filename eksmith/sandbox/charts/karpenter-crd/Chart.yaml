apiVersion: v2
name: karpenter-crd
description: The eksmith sandbox's stand-in for the karpenter-crd chart. It is not the real chart and runs nothing.
version: 0.0.0
