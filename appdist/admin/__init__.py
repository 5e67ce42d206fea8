"""Administers the servers' database from outside the server process."""
