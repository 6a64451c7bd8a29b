"""Where variables come from, which source wins, and how they reach the workers."""
