"""What the kinds that are asked over the network share."""
