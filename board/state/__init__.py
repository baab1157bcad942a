"""Records to what is open. Pure: the time is an argument."""
