"""The classes and functions that programs call."""
