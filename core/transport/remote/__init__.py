"""What runs on a host that has no agent: Python 3.8, standard library only."""
