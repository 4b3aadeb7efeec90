"""The store's upkeep: the history, backups, retention, export and forgetting."""
