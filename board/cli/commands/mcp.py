from board.agents.setup import run
from board.cli.options import As, BoardPath, Json
from board.errors import InvalidInput


def mcp(name: As = None, board_path: BoardPath = None, as_json: Json = False) -> None:
    """Serve the board to an MCP client over stdio. Without a name, the agent gives one to the tool `join`.

    \b
    Example:
      board mcp --as 'API Dev'
    """
    try:
        from board.agents.mcp_server import serve
    except ImportError as error:
        if (error.name or "").startswith("board"):
            raise
        raise InvalidInput("no-mcp", f"The MCP server needs its extra: {run.INSTALL_MCP}") from None
    serve(board_path, name)
