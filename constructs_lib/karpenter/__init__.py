"""Karpenter's controller, and its EC2NodeClasses and NodePools."""
