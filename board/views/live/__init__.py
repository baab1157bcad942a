"""The live view of `board watch`. Only this package loads Textual."""
