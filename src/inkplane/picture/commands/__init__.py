"""Single calls, layers and transforms: each is packed as a command, and one kernel turns the commands into rows."""
