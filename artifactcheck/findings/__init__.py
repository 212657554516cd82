"""From a rule's problems to a report's findings: locating, redacting, merging, waivers and notes."""
