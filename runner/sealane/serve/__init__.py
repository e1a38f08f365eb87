"""Serving a lane's decider to callers, inside what its pin audited."""
