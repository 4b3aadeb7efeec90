"""The state folder's SQLite file, and its backup."""
