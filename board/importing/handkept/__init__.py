"""Reads boards that people keep by hand, each in a layout of its own."""
