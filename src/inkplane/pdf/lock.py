"""PDFium serves one thread at a time."""

import threading

PDFIUM = threading.RLock()  # hold it for any call into pypdfium2
