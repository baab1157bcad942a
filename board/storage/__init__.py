"""The world: paths, settings, the lock, the sidecar, archives and git."""
