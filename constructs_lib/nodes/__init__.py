"""Node groups, Fargate profiles and Cluster Autoscaler."""
