"""The command line: its flags, and what each subcommand does."""
