"""Authoring cases: importing, adding, generating and checking them."""
