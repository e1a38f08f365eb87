"""Sealed splits: their keys, ledgers, looks and receipts."""
