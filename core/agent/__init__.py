"""The agent: the program that runs on hosts (`remote/`), and the controller's end of the link to it."""
