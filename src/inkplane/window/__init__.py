"""The frame loop, in a window or into a file. Qt is loaded only for a window."""
