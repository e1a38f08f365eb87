"""What tests share: small workspaces, the one driver of the command line, and mock servers."""
