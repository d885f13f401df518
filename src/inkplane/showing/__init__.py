"""What shows: the one stage between a drawing and every writer, which leaves only what can be seen."""
