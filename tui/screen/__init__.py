"""The layout, the keys and what they do."""

import os

# Textual paints at the next beat of this clock, which it reads on import. At its usual 60, a key waits up to 17 ms.
os.environ.setdefault("TEXTUAL_FPS", "240")
