"""The parts of the screen. They read the model and own no work."""
