"""IAM's identity policies, enforced."""
