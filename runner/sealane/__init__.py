"""Sealane: a release gate for systems that may decline and may never be wrong."""
