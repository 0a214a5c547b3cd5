"""The workbench: its state and figures, the widgets that show them, and their server."""
