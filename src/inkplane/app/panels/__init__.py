"""The controls that float over the board, and the dialogs."""
