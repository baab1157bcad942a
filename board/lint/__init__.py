"""The protocol as rules, each with its reason, remedy and examples. Pure."""
