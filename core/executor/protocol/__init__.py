"""What the parent and the workers say to each other."""
