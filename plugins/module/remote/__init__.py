"""The native modules' side on the host. Standard library only, Python 3.8+.

They run on threads of the agent, so none may change the working directory, the umask or os.environ.
Every host pays for their imports, so `typing` is for the type checker only.
"""
