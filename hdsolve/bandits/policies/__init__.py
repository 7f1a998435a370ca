"""The bandit policies, built in or the user's own."""
