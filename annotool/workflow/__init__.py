"""The use cases, which the window, the command line and Python all share."""
