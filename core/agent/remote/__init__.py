"""The agent itself. On a host this package is `callboard_agent`, and lives in memory only."""
