"""`eksmith import`: converts eksctl's and Karpenter's files to a configuration."""
