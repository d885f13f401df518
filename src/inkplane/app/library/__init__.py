"""The user's drawings, and what the app remembers."""
