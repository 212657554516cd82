"""`diff`: what changed between two builds."""
