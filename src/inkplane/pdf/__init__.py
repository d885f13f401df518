"""Other people's PDFs: PDFium draws their pages, and pikepdf carries those into other files."""
