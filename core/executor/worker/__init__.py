"""In a worker: runs jobs, each on a thread."""
