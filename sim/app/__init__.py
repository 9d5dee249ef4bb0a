"""The open panels and the commands that change them. Nothing here draws."""
