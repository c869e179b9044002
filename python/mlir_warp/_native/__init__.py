"""The compiled module. It trusts its callers, which are the other modules of this package."""
