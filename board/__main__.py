from board.cli.main import main

main()
