"""IAM policies as plain data, so that rules can measure them and tests can evaluate them."""
