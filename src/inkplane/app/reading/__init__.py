"""Finding one's way in a long document: the sidebar, search, and the words and links of a PDF."""
