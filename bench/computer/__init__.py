"""Computer use, beside cua-driver, xa11y, Tesseract and RapidOCR."""
