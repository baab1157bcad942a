"""`board run`: a scheduler that starts an agent for each ready task. Its state is the board and git."""
