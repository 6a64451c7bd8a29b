"""The state of a run as the screen shows it. Nothing here imports Textual."""
