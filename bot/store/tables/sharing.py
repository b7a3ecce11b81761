"""Papers that were shared in channels."""
