"""Past runs: their list, two of them compared, and a run's report. Nothing here imports Textual."""
