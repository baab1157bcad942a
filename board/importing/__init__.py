"""Reading the files that other people and tools write. No disk, clock or git."""
