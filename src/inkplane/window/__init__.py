"""The frame loop: in a window, in a notebook or into a file. Qt and the widget are loaded only when used."""
