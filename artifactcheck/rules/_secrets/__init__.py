"""Secret keys and tokens: their formats, and what tells one from its look-alikes."""
