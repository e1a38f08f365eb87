from holdout_support import vault

__all__ = ["vault"]
