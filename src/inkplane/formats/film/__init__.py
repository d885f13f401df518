"""Films: of a document's making, and of any frames."""
