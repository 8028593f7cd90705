"""What an account needs before a team and its CI can deploy and plan."""
