"""Rules on Karpenter's node classes and node pools."""
