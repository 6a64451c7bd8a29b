"""What running code needs in any process: its task, its cancellation, its time limit and a way to warn."""
