"""The socket between a run and its screens. Each module says in which of the two processes it runs."""
