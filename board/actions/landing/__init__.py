"""What makes "done" true: handing work in, merging it with the others', checking it, and passing it on."""
