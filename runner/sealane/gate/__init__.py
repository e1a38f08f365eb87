"""The release gate: a lane's status, and the commands that run, pin and verify."""
