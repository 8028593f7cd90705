"""What is out of date in a platform, and the edits that update its pinned versions."""
