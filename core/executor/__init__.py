"""The processes and threads of a run.

The files here, `play/` and `steering/` run in the parent. `worker/` runs in the workers.
`protocol/` is what the two say to each other.
"""
