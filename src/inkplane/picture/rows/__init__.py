"""Writing a call's items into a picture's tables, with a module for each kind."""
